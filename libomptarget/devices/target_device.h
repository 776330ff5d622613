// A numbered device as OpenMP sees it. Any thread may use any part. It is never destroyed.
#pragma once

#include "libomptarget/constructs/construct.h"
#include "runtime/objects/user_memory.h"
#include "runtime/observers/operation.h"

namespace gantry {

struct TargetDevice {
  TargetDevice(const Platform& platform, Device& generic)
      : device(generic), data(generic), images(platform, data), memory(&generic) {}

  int number() const { return device.handle().number(); }

  Device& device;
  DataEnvironment data;
  DeviceImages images;
  UserMemory memory;
  LeasePool<Construct> regions;
  LeasePool<Construct> data_constructs;
};

// In these two, null stands for the host.
inline Operation::Place place_on(const TargetDevice* target, uintptr_t address) {
  return {target != nullptr ? &target->device.handle() : nullptr, address};
}

// Names the device, or the host, in a failure.
inline Status on_device(const TargetDevice* target, Status status) {
  if (status.ok()) {
    return status;
  }
  return status.within(target != nullptr ? target->device.handle().describe() : "the host");
}

}  // namespace gantry
