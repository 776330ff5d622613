#include "libomptarget/tasks/work_order.h"

#include <algorithm>
#include <deque>
#include <map>

#include "libomptarget/tasks/host_work.h"
#include "plugins-nextgen/common/devices/per_device.h"
#include "plugins-nextgen/common/devices/platform.h"
#include "runtime/objects/external_stream.h"
#include "runtime/process/runtime_entry.h"

namespace gantry {
namespace {

using Events = std::vector<std::shared_ptr<Event>>;

// Tokens are numbered as they are taken. It is never destroyed.
class WorkOrder {
 public:
  explicit WorkOrder(Device& on) : device(on) {}

  uint64_t begin_work();
  void end_work(uint64_t number);
  void note_submitted(uint64_t number, std::shared_ptr<Event> event);

  std::shared_ptr<Event> record();
  // A recorded event that follows the tokens below `limit`, once they have all been submitted.
  Result<std::shared_ptr<Event>> join(uint64_t limit);

  Status add_awaited(std::shared_ptr<Event> event);
  Result<bool> wait_for_events(uint64_t number, Duration timeout);

  Device& device;

 private:
  struct Recording {
    uint64_t limit;
    std::shared_ptr<HostEvent> event;
  };

  struct AwaitedEvent {
    uint64_t first_number;
    std::shared_ptr<Event> event;
  };

  std::optional<Events> submitted_below(uint64_t limit);

  std::mutex mutex_;
  uint64_t next_number_ = 0;
  std::map<uint64_t, std::shared_ptr<Event>> unfinished_;  // with what `note_submitted` was given
  std::deque<Recording> recordings_;
  std::deque<AwaitedEvent> awaited_;  // by later work, and in this order

  std::mutex join_mutex_;
  std::unique_ptr<ExternalStream> join_stream_;
};

// Where queues cannot wait for the host, they wait for the queues that run the work.
class WorkEvent : public HostEvent {
 public:
  WorkEvent(WorkOrder& order, uint64_t limit)
      : HostEvent(order.device.handle()), order_(order), limit_(limit) {}

  bool reaches_queues() override { return device_.has_events(); }
  Result<gantry_event*> handle() override {
    if (reaches_queues_of(device_) || !device_.has_events()) {
      return HostEvent::handle();
    }
    std::unique_lock lock(joined_mutex_);
    if (joined_ == nullptr) {
      lock.unlock();
      GANTRY_ASSIGN(std::shared_ptr<Event> joined, order_.join(limit_));
      lock.lock();
      joined_ = joined_ != nullptr ? joined_ : joined;
    }
    return joined_->handle();
  }

 private:
  WorkOrder& order_;
  const uint64_t limit_;
  std::mutex joined_mutex_;
  std::shared_ptr<Event> joined_;
};

uint64_t WorkOrder::begin_work() {
  std::scoped_lock lock(mutex_);
  unfinished_.emplace_hint(unfinished_.end(), next_number_, nullptr);
  return next_number_++;
}

void WorkOrder::end_work(uint64_t number) {
  std::scoped_lock lock(mutex_);
  unfinished_.erase(number);
  const uint64_t oldest = unfinished_.empty() ? next_number_ : unfinished_.begin()->first;
  for (; !recordings_.empty() && recordings_.front().limit <= oldest; recordings_.pop_front()) {
    recordings_.front().event->signal();
  }
}

void WorkOrder::note_submitted(uint64_t number, std::shared_ptr<Event> event) {
  std::scoped_lock lock(mutex_);
  unfinished_[number] = std::move(event);
}

std::shared_ptr<Event> WorkOrder::record() {
  std::scoped_lock lock(mutex_);
  auto event = std::make_shared<WorkEvent>(*this, next_number_);
  if (unfinished_.empty()) {
    event->signal();
  } else {
    recordings_.push_back({next_number_, event});
  }
  return event;
}

std::optional<Events> WorkOrder::submitted_below(uint64_t limit) {
  std::scoped_lock lock(mutex_);
  Events events;
  for (auto work = unfinished_.begin(); work != unfinished_.lower_bound(limit); ++work) {
    if (work->second == nullptr) {
      return std::nullopt;
    }
    events.push_back(work->second);
  }
  return events;
}

Result<std::shared_ptr<Event>> WorkOrder::join(uint64_t limit) {
  Events events;
  GANTRY_TRY(wait_among_tasks([&](Duration timeout) {
    return poll_for(device.handle(), timeout, [&]() -> Result<bool> {
      std::optional<Events> submitted = submitted_below(limit);
      events = submitted.value_or(Events());
      return submitted.has_value();
    });
  }));
  std::scoped_lock lock(join_mutex_);
  if (join_stream_ == nullptr) {
    GANTRY_ASSIGN(auto queue, Queue::create(device.handle(), GANTRY_QUEUE_EXCLUSIVE));
    join_stream_ = std::make_unique<ExternalStream>(device, std::move(queue));
  }
  for (const std::shared_ptr<Event>& event : events) {
    GANTRY_TRY(join_stream_->await(event));
  }
  GANTRY_ASSIGN(std::shared_ptr<Event> joined, join_stream_->record());
  // A queue keeps records of its work until it is polled, and nobody else polls this one.
  GANTRY_TRY(joined->wait(Duration::zero()).take_status());
  return joined;
}

Status WorkOrder::add_awaited(std::shared_ptr<Event> event) {
  // If no work ever comes, nothing else would remove the events that are complete.
  GANTRY_TRY(wait_for_events(UINT64_MAX, Duration::zero()).take_status());
  std::scoped_lock lock(mutex_);
  awaited_.push_back({next_number_, std::move(event)});
  return {};
}

Result<bool> WorkOrder::wait_for_events(uint64_t number, Duration timeout) {
  std::unique_lock lock(mutex_);
  while (!awaited_.empty() && awaited_.front().first_number <= number) {
    const std::shared_ptr<Event> event = awaited_.front().event;
    lock.unlock();
    GANTRY_ASSIGN(const bool is_complete, event->wait(timeout));
    if (!is_complete) {
      return false;
    }
    lock.lock();
    if (!awaited_.empty() && awaited_.front().event == event) {
      awaited_.pop_front();
    }
  }
  return true;
}

}  // namespace

struct OrderToken::Place {
  explicit Place(WorkOrder& in) : order(in), number(in.begin_work()) {}
  Place(const Place&) = delete;
  ~Place() {
    const RuntimeEntry entry;
    order.end_work(number);
  }

  WorkOrder& order;
  const uint64_t number;
};

OrderToken OrderToken::take_next(Device& device) {
  OrderToken token;
  // The child of a fork may have inherited the lock.
  if (!device.handle().is_lost()) {
    token.place_ = std::make_shared<Place>(per_device<WorkOrder>(device));
  }
  return token;
}

Status OrderToken::wait_for_events() const {
  return wait_among_tasks([&](Duration timeout) {
           return place_->order.wait_for_events(place_->number, timeout);
         })
      .within("waiting for an event");
}

bool OrderToken::have_events_completed() const {
  const RuntimeEntry entry;
  const Result<bool> passed = place_->order.wait_for_events(place_->number, Duration::zero());
  return !passed.ok() || *passed;
}

void OrderToken::note_submitted(Queue& queue) const {
  DeviceHandle& device = place_->order.device.handle();
  if (!device.has_events() || HostEvent::reaches_queues_of(device)) {
    return;
  }
  // Only its handle is used. Without it, `join` waits for the end of the work instead.
  const std::shared_ptr<Queue> borrowed(&queue, [](Queue*) {});
  if (Result<std::shared_ptr<Event>> event = QueueEvent::record(device, borrowed); event.ok()) {
    place_->order.note_submitted(place_->number, *event);
  }
}

std::shared_ptr<Event> record_work(Device& device) {
  return per_device<WorkOrder>(device).record();
}

Status make_later_work_wait(Device& device, std::shared_ptr<Event> event) {
  return per_device<WorkOrder>(device).add_awaited(std::move(event));
}

}  // namespace gantry
