// A numbered device as OpenMP sees it. Any thread may use any part. It is never destroyed.
#pragma once

#include "libomptarget/images/device_images.h"
#include "runtime/objects/device_list.h"
#include "runtime/objects/user_memory.h"
#include "runtime/observers/operation.h"

namespace gantry {

struct TargetDevice {
  explicit TargetDevice(Device& generic) : device(generic), data(generic), images(data) {}

  int number() const { return device.handle().number(); }

  Device& device;
  DataEnvironment data;
  DeviceImages images;
};

// In all of these, null stands for the host.

inline Device* device_of(const TargetDevice* target) {
  return target != nullptr ? &target->device : nullptr;
}

inline UserMemory& memory_of(const TargetDevice* target) {
  return UserMemory::of(device_of(target));
}

inline Operation::Place place_on(const TargetDevice* target, uintptr_t address) {
  return {target != nullptr ? &target->device.handle() : nullptr, address};
}

inline Status on_device(const TargetDevice* target, Status status) {
  return on_device(device_of(target), std::move(status));
}

}  // namespace gantry
