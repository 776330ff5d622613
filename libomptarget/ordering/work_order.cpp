#include "libomptarget/ordering/work_order.h"

#include <algorithm>
#include <deque>
#include <map>

#include "libomptarget/ordering/external_stream.h"
#include "libomptarget/ordering/task_waits.h"
#include "libomptarget/process/exit_gate.h"
#include "plugins-nextgen/common/platform.h"

namespace gantry {
namespace {

using Events = std::vector<std::shared_ptr<Event>>;

// Turns are numbered as they are taken. It is never destroyed.
class WorkOrder {
 public:
  explicit WorkOrder(Device& on) : device(on) {}
  static WorkOrder& of(Device& device);

  uint64_t begin_turn();
  void end_turn(uint64_t turn);
  void note_submitted(uint64_t turn, std::shared_ptr<Event> event);

  std::shared_ptr<Event> record();
  // A recorded event that follows the turns below `limit`, once they have all been submitted.
  Result<std::shared_ptr<Event>> join(uint64_t limit);

  Status add_gate(std::shared_ptr<Event> event);
  Result<bool> pass_gates(uint64_t turn, Duration timeout);

  struct Hold {
    const void* token = nullptr;  // what to depend on, or null if no gate is closed
    bool is_new = false;          // no child of this task stands for the gate yet
  };
  Hold hold(uint64_t turn, const void* task);

  Device& device;

 private:
  struct Recording {
    uint64_t limit;
    std::shared_ptr<HostEvent> event;
  };

  struct Gate {
    uint64_t first_turn;
    std::shared_ptr<Event> event;
    const void* token;
    std::vector<const void*> tasks;  // that have a child that waits for it
  };

  std::optional<Events> submitted_below(uint64_t limit);

  std::mutex mutex_;
  uint64_t next_turn_ = 0;
  std::map<uint64_t, std::shared_ptr<Event>> unfinished_;  // with what `note_submitted` was given
  std::deque<Recording> recordings_;
  std::deque<Gate> gates_;  // they open in order
  // libomp remembers every address that a task has depended on, so these are used in rotation.
  std::array<char, 64> tokens_{};
  size_t gates_added_ = 0;

  std::mutex join_mutex_;
  std::unique_ptr<ExternalStream> join_stream_;
};

// Where queues cannot wait for the host, they wait for the queues that hold the work.
class WorkEvent : public HostEvent {
 public:
  WorkEvent(WorkOrder& order, uint64_t limit)
      : HostEvent(order.device.handle()), order_(order), limit_(limit) {}

  Result<gantry_event*> handle() override {
    if (reaches_queues(device_) || device_.table().event_record == nullptr) {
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

WorkOrder& WorkOrder::of(Device& device) {
  struct Slot {
    std::once_flag made;
    WorkOrder* order = nullptr;
  };
  static constinit std::array<Slot, Platform::kMaxDevices> slots;
  Slot& slot = slots[device.handle().number()];
  std::call_once(slot.made, [&] { slot.order = new WorkOrder(device); });
  return *slot.order;
}

uint64_t WorkOrder::begin_turn() {
  std::scoped_lock lock(mutex_);
  unfinished_.emplace_hint(unfinished_.end(), next_turn_, nullptr);
  return next_turn_++;
}

void WorkOrder::end_turn(uint64_t turn) {
  std::scoped_lock lock(mutex_);
  unfinished_.erase(turn);
  const uint64_t oldest = unfinished_.empty() ? next_turn_ : unfinished_.begin()->first;
  for (; !recordings_.empty() && recordings_.front().limit <= oldest; recordings_.pop_front()) {
    recordings_.front().event->signal();
  }
}

void WorkOrder::note_submitted(uint64_t turn, std::shared_ptr<Event> event) {
  std::scoped_lock lock(mutex_);
  unfinished_[turn] = std::move(event);
}

std::shared_ptr<Event> WorkOrder::record() {
  std::scoped_lock lock(mutex_);
  auto event = std::make_shared<WorkEvent>(*this, next_turn_);
  if (unfinished_.empty()) {
    event->signal();
  } else {
    recordings_.push_back({next_turn_, event});
  }
  return event;
}

std::optional<Events> WorkOrder::submitted_below(uint64_t limit) {
  std::scoped_lock lock(mutex_);
  Events events;
  for (auto turn = unfinished_.begin(); turn != unfinished_.lower_bound(limit); ++turn) {
    if (turn->second == nullptr) {
      return std::nullopt;
    }
    events.push_back(turn->second);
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
  // Nobody else looks at this queue, which remembers its work until somebody does.
  GANTRY_TRY(joined->wait(Duration::zero()).take_status());
  return joined;
}

Status WorkOrder::add_gate(std::shared_ptr<Event> event) {
  // If no work ever comes, nothing else takes the open gates away.
  GANTRY_TRY(pass_gates(UINT64_MAX, Duration::zero()).take_status());
  std::scoped_lock lock(mutex_);
  gates_.push_back({next_turn_, std::move(event), &tokens_[gates_added_++ % tokens_.size()]});
  return {};
}

Result<bool> WorkOrder::pass_gates(uint64_t turn, Duration timeout) {
  std::unique_lock lock(mutex_);
  while (!gates_.empty() && gates_.front().first_turn <= turn) {
    const std::shared_ptr<Event> event = gates_.front().event;
    lock.unlock();
    GANTRY_ASSIGN(const bool is_open, event->wait(timeout));
    if (!is_open) {
      return false;
    }
    lock.lock();
    if (!gates_.empty() && gates_.front().event == event) {
      gates_.pop_front();
    }
  }
  return true;
}

// A task's address is not used again while it has a child, so none in the list is stale.
WorkOrder::Hold WorkOrder::hold(uint64_t turn, const void* task) {
  std::scoped_lock lock(mutex_);
  const auto beyond = std::ranges::upper_bound(gates_, turn, {}, &Gate::first_turn);
  if (beyond == gates_.begin()) {
    return {};
  }
  Gate& gate = *std::prev(beyond);
  const bool is_new = std::ranges::count(gate.tasks, task) == 0;
  if (is_new) {
    gate.tasks.push_back(task);
  }
  return {gate.token, is_new};
}

}  // namespace

struct Turn::Place {
  explicit Place(WorkOrder& in) : order(in), number(in.begin_turn()) {}
  Place(const Place&) = delete;
  ~Place() {
    const Visit visit(Visit::Kind::kDeferred);
    order.end_turn(number);
  }

  WorkOrder& order;
  const uint64_t number;
};

Turn Turn::take_next(Device& device) {
  Turn turn;
  // The child of a fork may have inherited the lock.
  if (!device.handle().is_lost()) {
    turn.place_ = std::make_shared<Place>(WorkOrder::of(device));
  }
  return turn;
}

bool Turn::is_on(const Device& device) const {
  return place_ != nullptr && &place_->order.device == &device;
}

Status Turn::wait_for_events() const {
  return wait_among_tasks(
             [&](Duration timeout) { return place_->order.pass_gates(place_->number, timeout); })
      .within("waiting for an event");
}

void Turn::hold_back(std::vector<abi::Dependence>& dependences) const {
  if (place_ == nullptr) {
    return;
  }
  // A failure here and below is left for `wait` to report.
  auto is_over = [&order = place_->order, turn = place_->number](Duration timeout) {
    const Result<bool> passed = order.pass_gates(turn, timeout);
    return !passed.ok() || *passed;
  };
  if (is_over(Duration::zero())) {
    return;
  }
  const auto [token, is_new] = place_->order.hold(place_->number, current_task());
  if (is_new) {
    abi::Dependence opens = writing(token);
    spawn_waiting_task({&opens, 1}, is_over);
  }
  if (token != nullptr) {
    dependences.push_back(reading(token));
  }
}

void Turn::note_submitted(Queue& queue) const {
  DeviceHandle& device = place_->order.device.handle();
  if (device.table().event_record == nullptr || HostEvent::reaches_queues(device)) {
    return;
  }
  // Only its handle is used. Without it, `join` waits for the end of the turn instead.
  const std::shared_ptr<Queue> borrowed(&queue, [](Queue*) {});
  if (Result<std::shared_ptr<Event>> event = QueueEvent::record(device, borrowed); event.ok()) {
    place_->order.note_submitted(place_->number, *event);
  }
}

std::shared_ptr<Event> record_work(Device& device) {
  return WorkOrder::of(device).record();
}

Status hold_later_work(Device& device, std::shared_ptr<Event> event) {
  return WorkOrder::of(device).add_gate(std::move(event));
}

Status wait_for(const std::function<Result<bool>(Duration)>& is_over) {
  return Turn::is_order_kept() ? wait_among_tasks(is_over) : is_over(Queue::kForever).take_status();
}

}  // namespace gantry
