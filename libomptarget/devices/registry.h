// The process's programs and devices.
//
// Any thread may call anything here, from the first constructor to the last destructor: the one
// instance is made on first use and never destroyed. Looking a device up takes no lock.
#pragma once

#include "libomptarget/abi/libomp.h"
#include "libomptarget/devices/target_device.h"

namespace gantry {

class Runtime {
 public:
  static Runtime& get();

  abi::OffloadPolicy policy() const { return policy_; }

  void register_program(const abi::Descriptor& descriptor);
  // True if its object is going away, as it is not at exit.
  bool unregister_program(const abi::Descriptor& descriptor);
  // For the programs that are registered from now on.
  void add_requirements(uint64_t requirements) { requirements_ |= requirements; }

  // Also the host's number. Before any program is registered, this opens every plugin.
  int device_count() {
    if (!devices_chosen_.load(std::memory_order_acquire)) [[unlikely]] {
      choose_all_devices();
    }
    return device_count_.load(std::memory_order_acquire);
  }
  void choose_all_devices();
  // `number` is below the count. The device may not be open yet.
  TargetDevice& device(int number) { return *devices_[number]; }
  // Numbers the devices that can run a module's image, and fails if there is none.
  Status add_devices_for(Bytes image);
  // Null is the host, by either of its numbers. Only the second opens the device.
  Result<TargetDevice*> find_device(int64_t number);
  Result<TargetDevice*> open_device(int64_t number);
  UserMemory& memory_of(TargetDevice* device) {
    return device != nullptr ? device->memory : host_memory_;
  }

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

  Runtime();
  void recover_from_fork();
  void adopt_new_devices();
  void load_everywhere(const Program& program);
  std::optional<Registration> find_registration(const abi::Descriptor& descriptor);
  void remove(const Program& program);

  const abi::OffloadPolicy policy_;
  Platform platform_;
  UserMemory host_memory_{nullptr};
  std::atomic<uint64_t> requirements_ = 0;
  std::atomic<bool> devices_chosen_ = false;
  std::atomic<bool> ever_registered_ = false;
  std::atomic<bool> looked_for_idle_gpus_ = false;

  ForkSafeMutex mutex_;  // guards `registrations_`, and additions to `devices_`
  std::vector<Registration> registrations_;
  std::array<std::unique_ptr<TargetDevice>, Platform::kMaxDevices> devices_;
  std::atomic<int> device_count_ = 0;
};

}  // namespace gantry
