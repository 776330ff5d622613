#include "plugins-nextgen/common/queues/event.h"

#include "plugins-nextgen/common/queues/abandon.h"

namespace gantry {
namespace {

Status no_native_events() {
  return {GANTRY_ERROR_UNSUPPORTED, "the device has no native events"};
}

Result<bool> wait_for_all(const std::vector<std::shared_ptr<Event>>& events, Duration timeout) {
  for (const std::shared_ptr<Event>& event : events) {
    GANTRY_ASSIGN(const bool over, event->wait(timeout));
    if (!over) {
      return false;
    }
  }
  return true;
}

}  // namespace

Event::~Event() {
  if (handle_ == nullptr) {
    return;
  }
  if (device_.is_lost()) {
    abandon(handle_);
  } else {
    device_.table().event_destroy(handle_);
  }
}

Result<bool> Event::wait(Duration timeout) {
  if (is_complete_.load(std::memory_order_acquire)) {
    GANTRY_TRY(device_.health());
    return true;
  }
  GANTRY_ASSIGN(const bool over, poll_for(device_, timeout, [&] { return poll(); }));
  if (over) {
    is_complete_.store(true, std::memory_order_release);
  }
  return over;
}

Result<gantry_event*> Event::handle() {
  if (handle_ == nullptr) {
    return no_native_events();
  }
  return handle_;
}

Result<Duration> Event::time_until(Event& other) {
  GANTRY_ASSIGN(gantry_event * first, handle());
  GANTRY_ASSIGN(gantry_event * second, other.handle());
  int64_t nanoseconds = 0;
  GANTRY_TRY(device_.check(device_.table().event_time_between(first, second, &nanoseconds)));
  return Duration(nanoseconds);
}

Result<void*> Event::native() {
  GANTRY_ASSIGN(gantry_event * plugins, handle());
  return device_.table().event_native(plugins);
}

Result<std::shared_ptr<Event>> QueueEvent::record(DeviceHandle& device,
                                                  const std::shared_ptr<Queue>& queue,
                                                  bool is_timed) {
  const auto slot = is_timed ? device.table().event_record_timed : device.table().event_record;
  gantry_event* handle = nullptr;
  GANTRY_TRY(slot != nullptr ? queue->submit(slot, GANTRY_WORK_HOST_WAITS, &handle)
                             : queue->mark());
  return {std::make_shared<QueueEvent>(device, queue, handle)};
}

Result<bool> QueueEvent::poll() {
  const std::shared_ptr<Queue> queue = queue_.lock();
  return queue != nullptr ? queue->wait(ticket_, Duration::zero()) : true;
}

Result<std::shared_ptr<Event>> ImportedEvent::import(DeviceHandle& device, void* native) {
  if (device.table().event_import == nullptr) {
    return no_native_events();
  }
  gantry_event* handle = nullptr;
  GANTRY_TRY(device.check(device.table().event_import(device.get(), native, &handle)));
  auto event = std::make_shared<ImportedEvent>(device, handle);
  // What the vendor refuses now would otherwise stop the next construct.
  GANTRY_TRY(event->poll().take_status());
  return {event};
}

Result<bool> ImportedEvent::poll() {
  std::scoped_lock lock(mutex_);
  if (!was_seen_complete_) {
    GANTRY_TRY(device_.check(device_.table().event_poll(handle_, &was_seen_complete_)));
  }
  return was_seen_complete_;
}

void ImportedEvent::note_waiter(const std::shared_ptr<Event>& passed) {
  std::scoped_lock lock(mutex_);
  waiters_.push_back(passed);
}

Result<bool> ImportedEvent::wait_until_unused(Duration timeout) {
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<Event>> waiters = waiters_;
  lock.unlock();
  GANTRY_ASSIGN(const bool waiters_passed, wait_for_all(waiters, timeout));
  return waiters_passed ? wait(timeout) : false;
}

Result<gantry_event*> HostEvent::handle() {
  if (!reaches_queues_of(device_)) {
    return no_native_events();
  }
  std::scoped_lock lock(mutex_);
  if (handle_ == nullptr) {
    GANTRY_TRY(device_.check(device_.table().event_create(device_.get(), &handle_)));
    if (is_signalled_) {
      signal_handle();
    }
  }
  GANTRY_TRY(device_.health());
  return handle_;
}

void HostEvent::signal() {
  std::scoped_lock lock(mutex_);
  is_signalled_ = true;
  if (handle_ != nullptr) {
    signal_handle();
  }
}

void HostEvent::signal_handle() {
  if (const Status signalled(device_.table().event_signal(handle_)); !signalled.ok()) {
    device_.mark_lost(signalled.message());
  }
}

Result<bool> HostEvent::poll() {
  std::scoped_lock lock(mutex_);
  return is_signalled_;
}

void PromisedEvent::keep(std::shared_ptr<Event> recorded) {
  recorded_ = std::move(recorded);
  kept_at_ = Clock::now();
  is_kept_ = true;
}

Result<gantry_event*> PromisedEvent::handle() {
  GANTRY_TRY(poll_for(device_, Queue::kForever, [&] {
               return Result<bool>(is_kept_.load());
             }).take_status());
  return recorded_->handle();
}

// Where the plugin does not time events, every timed event is one of these.
Result<Duration> PromisedEvent::time_until(Event& other) {
  if (device_.times_events()) {
    return Event::time_until(other);
  }
  return static_cast<PromisedEvent&>(other).kept_at_ - kept_at_;
}

Result<bool> PromisedEvent::poll() {
  return is_kept_ ? recorded_->wait(Duration::zero()) : false;
}

}  // namespace gantry
