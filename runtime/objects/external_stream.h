// A stream that is open to the application: it may put its own work on the native queue, and have
// the stream wait for events. Any thread may call anything here.
//
// It may be destroyed at any time, so it is no `Stream`, and has no part in the staging pool.
#pragma once

#include "plugins-nextgen/common/devices/device.h"
#include "plugins-nextgen/common/queues/event.h"

namespace gantry {

class ExternalStream {
 public:
  // The queue is exclusive, or adopted.
  ExternalStream(Device& device, std::unique_ptr<Queue> queue)
      : device_(device), queue_(std::move(queue)) {}

  ExternalStream(const ExternalStream&) = delete;
  // Waits for what has been submitted here, but not for the application's later work.
  ~ExternalStream() { drain(); }

  Device& device() const { return device_; }
  Result<void*> native_handle();

  // Runs `submit(queue)`, as the queue's borrower.
  template <class Submit>
  Status submit(Submit submit) {
    GANTRY_TRY(device_.handle().health());
    std::scoped_lock lock(mutex_);
    Status submitted = submit(*queue_);
    end_.store(queue_->end().ticket, std::memory_order_release);
    return submitted;
  }
  Result<std::shared_ptr<Event>> record(bool is_timed = false);
  // The event is of this device, and reaches queues.
  Status await(const std::shared_ptr<Event>& event);
  // Makes `end` cover the application's own work too.
  Status mark();

  // The ticket of the last submission.
  gantry_ticket end() const { return end_.load(std::memory_order_acquire); }
  // For waiting, which any thread may do.
  Queue& queue() const { return *queue_; }
  void drain();

 private:
  Device& device_;
  const std::shared_ptr<Queue> queue_;  // which events may outlive
  std::mutex mutex_;                    // held while submitting
  std::atomic<gantry_ticket> end_ = 0;
};

}  // namespace gantry
