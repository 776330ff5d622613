// The process's one list of devices. A front end shows all of it, or none.
//
// Any thread may call anything here, from the first constructor to the last destructor. The first
// call starts the runtime, and the list is never destroyed. Looking a device up takes no lock.
#pragma once

#include "plugins-nextgen/common/devices/platform.h"

namespace gantry {

class DeviceList {
 public:
  static DeviceList& get() {
    DeviceList* const list = instance_.load(std::memory_order_acquire);
    return list != nullptr ? *list : start();
  }
  static bool has_started() { return instance_ != nullptr; }

  // Also the host's number. If no image has come yet, this starts every plugin.
  int count() {
    const int count = count_.load(std::memory_order_acquire);
    return count != kNotChosen ? count : add_all_devices();
  }
  // `number` is below the count. The device may not be open yet.
  Device& device(int number) const { return platform_.device(number); }

  // Numbers the devices that have `features` and can run one of a program's images. If there are
  // none, the list stays empty rather than take devices that the program cannot use.
  void add_devices_for_program(std::span<const Bytes> images, uint32_t features);
  // The same for a module's images, but it fails if there are none, and then changes nothing.
  Status add_devices_for_module(std::span<const Bytes> images);
  // For messages that tell of the devices that have no number too.
  Platform& platform() { return platform_; }

 private:
  static constexpr int kNotChosen = -1;

  DeviceList();
  static DeviceList& start();
  int add_all_devices();
  int publish_devices();

  static inline constinit std::atomic<DeviceList*> instance_ = nullptr;

  Platform platform_;
  std::atomic<int> count_ = kNotChosen;  // of those that the front end has adopted
};

// As in "sm_90, gfx90a". It fails if there is no image, or one is damaged.
Result<std::string> name_architectures(std::span<const Bytes> images);

// For a caller that is shown `count` devices. The host is -1, or the count.
Result<bool> is_host_number(int64_t number, int count);

// Names the device in a failure. Null is the host.
inline Status on_device(const Device* device, Status status) {
  if (status.ok()) {
    return status;
  }
  return status.within(device != nullptr ? device->handle().describe() : "the host");
}

}  // namespace gantry
