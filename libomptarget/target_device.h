// A numbered device as OpenMP sees it. Any thread may use any part. It is never destroyed.
#pragma once

#include "libomptarget/construct.h"
#include "libomptarget/user_memory.h"

namespace gantry {

struct TargetDevice {
  TargetDevice(const Platform& platform, Device& generic)
      : device(generic), data(generic), images(platform, data), memory(&generic) {}

  int number() const { return device.handle().number(); }

  Device& device;
  DataEnvironment data;
  DeviceImages images;
  UserMemory memory;
  LeasePool<Construct> constructs;
  std::atomic<int> pending_nowaits = 0;
};

}  // namespace gantry
