// An OpenMP interop object: a device's native handles, and a queue that is the application's.
//
// The queue is made when it is first asked for, since the compiler reports `init(target,
// targetsync)` as plain `target`. Any thread may call anything here.
#pragma once

#include <functional>

#include "libomptarget/target_device.h"

namespace gantry {

class Interop {
 public:
  explicit Interop(TargetDevice& target) : target_(target) {}

  const DeviceHandle& device() const { return target_.device.handle(); }
  // GANTRY_ERROR_UNSUPPORTED if the vendor has no such thing.
  Result<void*> native_handle(gantry_native_kind kind);

  // Waits for what the application has put on the queue, and then calls the callbacks, once.
  Status synchronize();
  void add_callback(std::function<void()> callback);

 private:
  TargetDevice& target_;
  std::mutex mutex_;
  std::unique_ptr<Queue> queue_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace gantry
