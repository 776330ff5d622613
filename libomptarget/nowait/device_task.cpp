#include "libomptarget/nowait/device_task.h"

#include <deque>
#include <list>

#include "libomptarget/tasks/progress.h"
#include "libomptarget/tasks/workers.h"
#include "plugins-nextgen/common/devices/per_device.h"
#include "runtime/process/runtime_entry.h"

namespace gantry {
namespace {

// Each lane holds a stream, so a device has only so many. Further tasks wait in order.
class LanePermits {
 public:
  // If there is none, `waiter` is started again when one may be free, unless it is null.
  bool take(std::shared_ptr<Task> waiter) {
    std::scoped_lock lock(mutex_);
    if (taken_ < kMostLanes) {
      ++taken_;
      return true;
    }
    if (waiter != nullptr) {
      waiting_.push_back(std::move(waiter));
      change_urgency(1);
    }
    return false;
  }

  void give_back(ReadyTasks& ready) {
    std::scoped_lock lock(mutex_);
    --taken_;
    if (!waiting_.empty()) {
      ready.add(std::move(waiting_.front()));
      waiting_.pop_front();
      change_urgency(-1);
    }
  }

 private:
  static constexpr size_t kMostLanes = 32;

  std::mutex mutex_;
  size_t taken_ = 0;
  std::list<std::shared_ptr<Task>> waiting_;
};

// Longer than a thread takes from one link of a chain to the next.
constexpr Duration kPauseBetweenLinks = std::chrono::microseconds(10);

}  // namespace

class DeviceTask::Lane : public Watched {
 public:
  Lane(TargetDevice& on, StreamLease borrowed) : target(on), stream(std::move(borrowed)) {}

  uint32_t room() const {
    const uint32_t depth = target.device.handle().info().queue_depth;
    return depth - std::min(weight, depth);
  }

  void add(std::shared_ptr<DeviceTask> task) {
    weight += task->weight_;
    tasks.push_back(std::move(task));
    grown_by_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    grown_at_.store(Clock::now(), std::memory_order_relaxed);
  }

  // Something may wait for this task of the lane's, and not for those behind it.
  void note_awaited(DeviceTask& task) {
    if (!std::exchange(task.is_awaited_, true)) {
      ++awaited_;
    }
  }

  // For the thread that queues. Ending about one task for each that it adds lets the next reuse
  // that one's memory, while it is still in the cache.
  void make_room(ReadyTasks& ready) {
    if (room() < weight) {
      retire(ready, 3 * room() > weight ? 2 : tasks.size());
    }
  }

  // Ends the oldest tasks for as long as they are over, and says whether any was.
  bool retire(ReadyTasks& ready, size_t most) {
    const size_t before = tasks.size();
    while (!tasks.empty() && before - tasks.size() < most) {
      DeviceTask& oldest = *tasks.front();
      if (!checked(oldest.construct_->advance(Duration::zero()), target, *oldest.construct_)) {
        break;
      }
      weight -= oldest.weight_;
      oldest.is_in_lane_ = false;
      oldest.set_last_in_lane(false);
      oldest.end_event_ = nullptr;
      if (oldest.is_awaited_) {
        --awaited_;
      }
      if (oldest.is_urgent_) {
        change_urgency(-1);
      }
      oldest.end(ready);
      tasks.pop_front();
    }
    return tasks.size() < before;
  }

  Change poll(ReadyTasks& ready) override {
    if (is_left_to_its_thread()) {
      return Change::kNone;
    }
    const std::unique_lock lock(mutex, std::try_to_lock);
    if (!lock) {
      return Change::kNone;
    }
    const bool has_retired = retire(ready, tasks.size());
    if (!tasks.empty()) {
      return has_retired ? Change::kAdvanced : Change::kNone;
    }
    stream = {};
    per_device<LanePermits>(target.device).give_back(ready);
    return Change::kOver;
  }

  TargetDevice& target;
  BrieflyHeld<std::mutex> mutex;  // guards what follows, and makes its holder the stream's borrower
  StreamLease stream;
  std::deque<std::shared_ptr<DeviceTask>> tasks;
  uint32_t weight = 0;

 private:
  // Whatever waits for a chain that is still growing also waits for its next link. To look at it
  // would only put a mark on the device after each link, and keep its thread from the mutex.
  bool is_left_to_its_thread() const {
    return awaited_ == 0 &&
           grown_by_.load(std::memory_order_relaxed) != std::this_thread::get_id() &&
           Clock::now() - grown_at_.load(std::memory_order_relaxed) < kPauseBetweenLinks;
  }

  // These are written under the mutex, and read without it.
  std::atomic<uint32_t> awaited_ = 0;
  std::atomic<std::thread::id> grown_by_;
  std::atomic<Clock::time_point> grown_at_;
};

// What a task's unfinished predecessors come to on the device.
struct DeviceTask::Prerequisites {
  absl::InlinedVector<Fence, 2> fences;
  absl::InlinedVector<std::shared_ptr<Event>, 2> events;  // for those in other lanes
};

DeviceTask::DeviceTask(TargetDevice* target)
    : Task(can_queue_on(target) ? &target->device : nullptr),
      target_(target),
      token_(OrderToken::take(device_of(target))) {}

void DeviceTask::end(ReadyTasks& ready) {
  construct_ = {};
  token_ = {};
  finish(ready);
}

void DeviceTask::queue(ReadyTasks& ready) {
  const RuntimeEntry entry;
  while (true) {
    const Edges& earlier = unfinished_predecessors();
    const bool is_first = earlier.empty();
    const Outcome outcome = try_to_queue(earlier, ready);
    if (outcome == Outcome::kQueued || (outcome == Outcome::kNoLane && is_first)) {
      return;
    }
    if (is_first) {
      run_on_worker([task = self()](ReadyTasks& then) {
        const RuntimeEntry on_worker;
        run_to_end(*task->target_, *task->construct_);
        task->end(then);
      });
      return;
    }
    if (outcome != Outcome::kLaneGrew && wait_for_predecessors()) {
      return;
    }
  }
}

// Lets the host and other lanes tell when this task is over, whatever is queued behind it. The
// lane's mutex is held, and the task is its last.
void DeviceTask::mark_end() {
  lane_->note_awaited(*this);
  if (end_event_ == nullptr) {
    const std::shared_ptr<Queue> borrowed(lane_, end_.queue);
    end_event_ =
        checked(QueueEvent::record(target_->device.handle(), borrowed), *target_, *construct_);
  }
}

// For a successor in another lane. False if the plugin has no events.
bool DeviceTask::precede(Prerequisites& prerequisites) {
  std::scoped_lock lock(lane_->mutex);
  // The successor also follows the task that covers this one.
  if (!is_in_lane_ || is_covered_) {
    return true;
  }
  if (!target_->device.handle().has_events()) {
    return false;
  }
  mark_end();
  prerequisites.events.push_back(end_event_);
  return true;
}

DeviceTask::Outcome DeviceTask::try_to_queue(const Edges& earlier, ReadyTasks& ready) {
  auto task_of = [](const Edge& edge) -> DeviceTask& {
    return static_cast<DeviceTask&>(*edge.task);
  };
  const auto leader = std::ranges::find_if(
      earlier, [&](const Edge& edge) { return task_of(edge).is_last_in_lane(); });
  Lane* const leaders_lane = leader != earlier.end() ? task_of(*leader).lane_.get() : nullptr;
  Prerequisites prerequisites;
  for (const Edge& edge : earlier) {
    prerequisites.fences.push_back(task_of(edge).end_);
    if (task_of(edge).lane_.get() != leaders_lane && !task_of(edge).precede(prerequisites)) {
      return Outcome::kRefused;
    }
  }

  if (leaders_lane != nullptr) {
    std::scoped_lock lock(leaders_lane->mutex);
    leaders_lane->make_room(ready);
    if (!task_of(*leader).is_last_in_lane()) {
      return Outcome::kLaneGrew;
    }
    return enter(task_of(*leader).lane_, prerequisites, &*leader, ready) ? Outcome::kQueued
                                                                         : Outcome::kRefused;
  }

  LanePermits& permits = per_device<LanePermits>(target_->device);
  if (!permits.take(earlier.empty() ? shared_from_this() : nullptr)) {
    return Outcome::kNoLane;
  }
  auto lane = std::make_shared<Lane>(
      *target_, checked(target_->device.borrow_stream(), *target_, *construct_));
  if (std::scoped_lock lock(lane->mutex); !enter(lane, prerequisites, nullptr, ready)) {
    lane->stream = {};
    permits.give_back(ready);
    return Outcome::kRefused;
  }
  watch(&target_->device, std::move(lane));
  return Outcome::kQueued;
}

// The lane's mutex is held. `leader` leads to its last task, unless it is empty.
bool DeviceTask::enter(const std::shared_ptr<Lane>& lane, const Prerequisites& prerequisites,
                       const Edge* leader, ReadyTasks& ready) {
  Construct& construct = *construct_;
  Queue& queue = *lane->stream->queue;
  const auto awaits = static_cast<uint32_t>(prerequisites.events.size());
  const QueuePlace place = {prerequisites.fences, lane->room() - std::min(awaits, lane->room())};
  if (!checked(construct.try_plan(*lane->stream, place), *target_, construct)) {
    return false;
  }
  if (leader != nullptr) {
    auto& last = static_cast<DeviceTask&>(*leader->task);
    last.set_last_in_lane(false);
    // If that task has a token, the program's event may wait for it and not for this one.
    last.is_covered_ = leader->is_covered && !last.token_;
    if (!last.is_covered_) {
      last.mark_end();
    }
  }
  for (const std::shared_ptr<Event>& event : prerequisites.events) {
    gantry_event* handle = checked(event->handle(), *target_, construct);
    checked(queue.await(handle, 0), *target_, construct);
  }
  checked(construct.submit(), *target_, construct);
  construct.leave_thread();
  if (token_ && !construct.may_submit_more()) {
    token_.note_submitted(queue);
  }

  lane_ = lane;
  end_ = construct.end();
  weight_ = construct.weight() + awaits;
  is_in_lane_ = true;
  is_urgent_ = token_ || !construct.can_be_followed();
  set_last_in_lane(true);
  lane->add(self());
  if (is_urgent_) {
    lane->note_awaited(*this);
    change_urgency(1);
  }
  if (construct.can_be_followed()) {
    note_queued(ready);
  }
  return true;
}

}  // namespace gantry
