// A stream that is open to the application: it may put its own work on the native queue, and have
// the stream wait for events. Any thread may call anything here.
//
// It may be destroyed at any time, so it is no `Stream`, and has no part in the staging pool.
// Where the plugin has no events, the next submission waits for them on the host.
#pragma once

#include "plugins-nextgen/common/devices/device.h"
#include "plugins-nextgen/common/queues/event.h"

namespace gantry {

class ExternalStream {
 public:
  // The queue is exclusive, or adopted.
  ExternalStream(Device& device, std::unique_ptr<Queue> queue)
      : queue_(std::move(queue)), device_(device) {}

  ExternalStream(const ExternalStream&) = delete;
  // Waits for what has been submitted here, but not for the application's later work.
  ~ExternalStream() { drain(); }

  Device& device() const { return device_; }
  Result<void*> native_handle();

  // Runs `submit(queue)`, and gives the ticket of the end of the work.
  template <class Submit>
  Result<gantry_ticket> submit(Submit submit) {
    GANTRY_ASSIGN(const std::unique_lock lock, lock_after_events());
    GANTRY_TRY(submit(*queue_));
    return queue_->end().ticket;
  }
  // A copy that names pageable memory is complete on return.
  Status copy(gantry_direction direction, void* to, const void* from, size_t bytes);
  Result<std::shared_ptr<Event>> record();
  // The event is of this device.
  Status await(const std::shared_ptr<Event>& event);

  // A ticket that covers the application's own work too.
  Result<gantry_ticket> mark();
  Status reach(gantry_ticket ticket);

 protected:
  void drain();

  const std::shared_ptr<Queue> queue_;  // which events may outlive
  std::mutex mutex_;                    // held while submitting, and guards `awaited_on_host_`

 private:
  Result<std::unique_lock<std::mutex>> lock_after_events();

  Device& device_;
  std::atomic<bool> has_awaited_ = false;
  std::vector<std::shared_ptr<Event>> awaited_on_host_;  // by the next submission
};

}  // namespace gantry
