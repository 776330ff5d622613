#include "libomptarget/devices/default_device.h"

#include "libomptarget/abi/libomp.h"
#include "support/log.h"
#include "support/rank.h"
#include "support/settings.h"

namespace gantry {

void choose_default_device(int device_count) {
  if (!settings().is_on(Setting::kDeviceByRank) || settings().is_set(Setting::kDefaultDevice)) {
    return;
  }
  const Rank& rank = Rank::of_process();
  const int device = static_cast<int>(rank.local_number % device_count);
  // The first is for the threads that libomp has yet to meet, and the second for this one.
  abi::kmp_set_defaults(fmt::format("OMP_DEFAULT_DEVICE={}", device).c_str());
  abi::omp_set_default_device(device);
  log(GANTRY_LOG_INFO, "the default device is {}, since this is rank {} of the {} on its node",
      device, rank.local_number, rank.local_count);
}

void bind_thread_if_default(const DeviceHandle& device) {
  static constinit thread_local const DeviceHandle* bound = nullptr;
  if (!device.binds_threads() || bound == &device) {
    return;
  }
  // A GPU-aware MPI fails on a thread with no device, and a rank may name its own by a clause.
  if (Rank::of_process().has_company() || abi::omp_get_default_device() == device.number()) {
    device.bind_thread();
    bound = &device;
  }
}

}  // namespace gantry
