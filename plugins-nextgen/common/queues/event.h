// Something on one device that completes once, and that the host or a queue can wait for.
//
// Any thread may call anything here.
#pragma once

#include "plugins-nextgen/common/queues/queue.h"
#include "plugins-nextgen/common/queues/wait_hook.h"
#include "plugins-nextgen/common/queues/waiting_time.h"

namespace gantry {

// Asks `is_over()` until it says so or fails, spinning at first. False if the time runs out.
template <class IsOver>
Result<bool> poll_for(DeviceHandle& device, Duration timeout, IsOver is_over) {
  const Waiting waiting(timeout > Duration::zero() ? Waiting::For::kOwnWork
                                                   : Waiting::For::kNothing);
  const Clock::time_point start = Clock::now();
  while (true) {
    GANTRY_TRY(device.health());
    GANTRY_ASSIGN(const bool over, is_over());
    if (over) {
      device.flush_services();
      return true;
    }
    const bool is_serving = device.poll_services();
    call_wait_hook();
    const Duration waited = Clock::now() - start;
    if (waited >= timeout) {
      return false;
    }
    if (is_serving || waited <= Duration(device.info().spin_nanoseconds)) {
      spin_once(waited);
    } else {
      nap(waited);
    }
  }
}

class Event {
 public:
  Event(const Event&) = delete;
  virtual ~Event();

  DeviceHandle& device() const { return device_; }
  // False means that the time ran out; with none, it polls once.
  Result<bool> wait(Duration timeout);
  // The plugin's form of it. GANTRY_ERROR_UNSUPPORTED if there is none.
  virtual Result<gantry_event*> handle();
  // Whether a queue can be told to wait for it now.
  virtual bool reaches_queues() { return device_.has_events(); }
  // From this timed event to another of the device's. Both are complete.
  virtual Result<Duration> time_until(Event& other);
  // The vendor's form of it, which fails likewise.
  Result<void*> native();

  // A queue has been told to wait for it, and has got past that once `passed` is complete.
  virtual void note_waiter(const std::shared_ptr<Event>& /*passed*/) {}
  // True once nothing will look at a native event of the application's again.
  virtual Result<bool> wait_until_unused(Duration /*timeout*/) { return true; }

 protected:
  explicit Event(DeviceHandle& device, gantry_event* handle = nullptr)
      : device_(device), handle_(handle) {}

  // Never blocks.
  virtual Result<bool> poll() = 0;

  DeviceHandle& device_;
  gantry_event* handle_;

 private:
  std::atomic<bool> is_complete_ = false;
};

// A point in a queue's work. A queue that is gone had finished.
class QueueEvent : public Event {
 public:
  // Marks the end of the native queue, as its borrower. It has a handle if the plugin has events.
  // `is_timed` needs DeviceHandle::times_events.
  static Result<std::shared_ptr<Event>> record(DeviceHandle& device,
                                               const std::shared_ptr<Queue>& queue,
                                               bool is_timed = false);
  // The end of what has been submitted.
  QueueEvent(DeviceHandle& device, const std::shared_ptr<Queue>& queue,
             gantry_event* handle = nullptr)
      : Event(device, handle), queue_(queue), ticket_(queue->end().ticket) {}

 private:
  Result<bool> poll() override;

  const std::weak_ptr<Queue> queue_;
  const gantry_ticket ticket_;
};

// The application's native event.
class ImportedEvent : public Event {
 public:
  static Result<std::shared_ptr<Event>> import(DeviceHandle& device, void* native);
  ImportedEvent(DeviceHandle& device, gantry_event* handle) : Event(device, handle) {}

  void note_waiter(const std::shared_ptr<Event>& passed) override;
  Result<bool> wait_until_unused(Duration timeout) override;

 private:
  Result<bool> poll() override;

  std::mutex mutex_;  // guards what follows, and is held while the native event is looked at
  bool was_seen_complete_ = false;
  std::vector<std::shared_ptr<Event>> waiters_;
};

// One that the host completes, before it is destroyed.
class HostEvent : public Event {
 public:
  explicit HostEvent(DeviceHandle& device) : Event(device) {}

  // Whether queues can wait for such events.
  static bool reaches_queues_of(const DeviceHandle& device) {
    return device.table().event_create != nullptr;
  }
  bool reaches_queues() override { return reaches_queues_of(device_); }
  Result<gantry_event*> handle() override;
  // A failure loses the device, since its queues might wait for ever.
  void signal();

 private:
  Result<bool> poll() override;
  void signal_handle();

  std::mutex mutex_;  // guards `handle_` too
  bool is_signalled_ = false;
};

// Stands for an event that a thread has yet to record.
class PromisedEvent : public Event {
 public:
  explicit PromisedEvent(DeviceHandle& device) : Event(device) {}

  // Called once, unless the device is lost. Where the plugin does not time events, this moment is
  // its time.
  void keep(std::shared_ptr<Event> recorded);

  // It waits for `keep`.
  Result<gantry_event*> handle() override;
  bool reaches_queues() override { return is_kept_ && recorded_->reaches_queues(); }
  Result<Duration> time_until(Event& other) override;

 private:
  Result<bool> poll() override;

  std::shared_ptr<Event> recorded_;
  Clock::time_point kept_at_;
  std::atomic<bool> is_kept_ = false;  // the other two are read only after this
};

}  // namespace gantry
