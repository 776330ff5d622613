// An OpenMP interop object: a device's native handles, and a stream that is the application's.
//
// The stream is made when it is first needed, since the compiler reports `init(target, targetsync)`
// as plain `target`. Any thread may call anything here.
#pragma once

#include <functional>

#include "libomptarget/devices/target_device.h"
#include "runtime/objects/external_stream.h"

namespace gantry {

class Interop {
 public:
  // The place of one construct's task among the application's work on the stream.
  struct Step {
    std::shared_ptr<Event> earlier_work;  // null if there was no stream
    std::shared_ptr<HostEvent> finished;  // null unless later work waits for the step
  };

  explicit Interop(TargetDevice& target) : target_(target) {}

  const DeviceHandle& device() const { return target_.device.handle(); }
  // Whether the application can put more work on a native queue, as it cannot after `close`.
  bool takes_native_work() const { return !is_closed_ && device().has_native_handles(); }
  void close() { is_closed_ = true; }
  // GANTRY_ERROR_UNSUPPORTED if the vendor has no such thing.
  Result<void*> native_handle(gantry_native_kind kind);

  // `blocks_later_work` needs HostEvent::reaches_queues.
  Result<Step> begin_step(bool blocks_later_work);
  // Once the earlier work is over: calls the callbacks, and lets the later work go.
  void finish_step(const Step& step);
  void add_callback(std::function<void()> callback);

 private:
  Status make_stream();

  TargetDevice& target_;
  std::atomic<bool> is_closed_ = false;
  std::mutex mutex_;
  std::unique_ptr<ExternalStream> stream_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace gantry
