// OpenMP's view of the process: the programs that have registered, and the devices that they run
// on. It shows the runtime's devices under their own numbers, or none if OMP_TARGET_OFFLOAD is
// disabled.
//
// Any thread may call anything here, from the first constructor to the last destructor. The one
// instance starts with the runtime, and is never destroyed. Looking a device up takes no lock.
#pragma once

#include "libomptarget/abi/libomp.h"
#include "libomptarget/devices/target_device.h"

namespace gantry {

class Registry {
 public:
  static Registry& get() {
    DeviceList::get();
    return *instance_;
  }
  // These two do the work of the front end's functions of the same names.
  static void start() { instance_ = new Registry; }
  void adopt_devices(int count);

  abi::OffloadPolicy policy() const { return policy_; }

  void register_program(const abi::Descriptor& descriptor);
  // True if its object is going away, as it is not at exit.
  bool unregister_program(const abi::Descriptor& descriptor);

  // Also the host's number. Before any program is registered, this opens every plugin.
  int device_count() const {
    return policy_ == abi::kOffloadDisabled ? 0 : DeviceList::get().count();
  }
  // `number` is below the count. The device may not be open yet.
  TargetDevice& device(int number) { return *devices_[number]; }
  // Null is the host, by either of its numbers.
  Result<TargetDevice*> open_device(int64_t number);

  bool has_ever_had_programs() const { return ever_registered_.load(std::memory_order_relaxed); }

  struct Mismatch {
    std::string explanation;
    bool another_device_fits;
  };
  // Why the kernel, or with a null key the whole process, has no image for the device at hand.
  Mismatch explain_mismatch(const void* kernel_key);
  void warn_of_idle_gpus_once();

 private:
  struct Registration {
    std::shared_ptr<const Program> program;
    bool is_permanent = false;  // no dlclose can take its object away
    bool matched = false;
  };

  Registry();
  void load_everywhere(const Program& program);
  std::optional<Registration> find_registration(const abi::Descriptor& descriptor);
  void remove(const Program& program);

  static inline constinit Registry* instance_ = nullptr;

  const abi::OffloadPolicy policy_;
  std::atomic<bool> ever_registered_ = false;
  std::atomic<bool> looked_for_idle_gpus_ = false;

  ForkSafeMutex mutex_;  // guards `registrations_`, and additions to `devices_`
  std::vector<Registration> registrations_;
  std::array<std::unique_ptr<TargetDevice>, Platform::kMaxDevices> devices_;
  std::atomic<int> device_count_ = 0;
};

}  // namespace gantry
