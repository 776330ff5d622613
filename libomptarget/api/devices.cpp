// Routines that ask about devices.
#include "libomptarget/abi/source_names.h"
#include "libomptarget/api/routine.h"
#include "libomptarget/devices/offload_policy.h"
#include "libomptarget/diagnostics/info.h"
#include "plugins-nextgen/common/devices/device_report.h"

namespace gantry {
namespace {

constexpr const char* kHostUid = "HOST";

// No image has been registered when libomp starts, so no device has a number yet.
int count_devices() {
  return is_starting_libomp ? 0 : Registry::get().device_count();
}

}  // namespace

// libomp answers the program's calls of the next three, and asks us by this name.
GANTRY_EXPORT int __tgt_get_num_devices() noexcept {
  return count_devices();
}

GANTRY_EXPORT int omp_get_num_devices() noexcept {
  return count_devices();
}

GANTRY_EXPORT int omp_get_initial_device() noexcept {
  return count_devices();
}

GANTRY_EXPORT int omp_get_device_num() noexcept {
  return count_devices();
}

GANTRY_EXPORT const char* omp_get_uid_from_device(int number) noexcept {
  Registry& registry = Registry::get();
  if (number >= 0 && number < registry.device_count()) {
    return registry.device(number).device.handle().info().uuid;
  }
  return outcome(__func__, registry.open_device(number).status()) == kRoutineSucceeded ? kHostUid
                                                                                       : nullptr;
}

GANTRY_EXPORT int omp_get_device_from_uid(const char* uid) noexcept {
  const int count = Registry::get().device_count();
  for (int number = 0; number <= count && uid != nullptr; ++number) {
    const char* candidate =
        number < count ? Registry::get().device(number).device.handle().info().uuid : kHostUid;
    if (std::strcmp(candidate, uid) == 0) {
      return number;
    }
  }
  return abi::kInvalidDevice;
}

// True if there is such a device.
GANTRY_EXPORT int __tgt_print_device_info(int64_t number) noexcept {
  if (number < 0 || number >= Registry::get().device_count()) {
    return 0;
  }
  const DeviceHandle& handle = Registry::get().device(static_cast<int>(number)).device.handle();
  fmt::print("{}\n{}", handle.describe(), format_facts(device_facts(handle.info())));
  return 1;
}

GANTRY_EXPORT void __tgt_set_info_flag(uint32_t topics) noexcept {
  // The runtime's start would overwrite it.
  Registry::get();
  info_topics = topics;
}

GANTRY_EXPORT void ompx_dump_mapping_tables() noexcept {
  Registry& registry = Registry::get();
  for (int number = 0; number < registry.device_count(); ++number) {
    if (!registry.device(number).device.handle().is_lost()) {
      registry.device(number).data.print_table();
    }
  }
}

// The host's version of a routine that only means something in a GPU kernel.
GANTRY_EXPORT void* llvm_omp_target_dynamic_shared_alloc() noexcept {
  return nullptr;
}

}  // namespace gantry
