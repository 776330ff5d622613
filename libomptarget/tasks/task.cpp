#include "libomptarget/tasks/task.h"

#include <algorithm>

#include "libomptarget/abi/libomp.h"
#include "libomptarget/tasks/batch.h"
#include "libomptarget/tasks/progress.h"

namespace gantry {

BrieflyHeld<ForkSafeMutex>& graph_mutex() {
  static auto* const mutex = new BrieflyHeld<ForkSafeMutex>;
  return *mutex;
}

void ReadyTasks::run() {
  // Starting a task may add to the list.
  for (size_t next = 0; next < tasks_.size();) {
    const std::shared_ptr<Task> task = std::move(tasks_[next++]);
    if (next == tasks_.size()) {
      tasks_.erase(tasks_.begin(), tasks_.end());
      next = 0;
    }
    task->start(*this);
  }
  for (void* event : events_) {
    abi::omp_fulfill_event(event);
  }
  events_.clear();
}

void Task::block() {
  ++blocks_;
}

// Whether every later task that must wait for `earlier` must wait for this one too. Then `earlier`
// needs no event of its own. That is so if this task accesses all of its addresses, and writes
// those that it writes.
bool Task::covers(const Task& earlier) const {
  constexpr size_t kMostCompared = 8;
  if (!earlier.successors_.empty() ||
      std::max(accesses_.size(), earlier.accesses_.size()) > kMostCompared) {
    return false;
  }
  return std::ranges::all_of(earlier.accesses_, [&](const Access& theirs) {
    return std::ranges::any_of(accesses_, [&](const Access& ours) {
      return ours.address == theirs.address && (ours.writes || !theirs.writes);
    });
  });
}

void Task::follow(const std::shared_ptr<Task>& earlier) {
  if (earlier == nullptr || earlier.get() == this || earlier->is_finished() ||
      (!earlier->successors_.empty() && earlier->successors_.back().get() == this)) {
    return;
  }
  predecessors_.push_back({earlier, covers(*earlier)});
  earlier->successors_.push_back(shared_from_this());
  ++unfinished_;
  unfollowable_ += earlier->is_followable_by(*this) ? 0 : 1;
}

void Task::set_urgent(bool is_urgent) {
  if (std::exchange(is_urgent_, is_urgent) != is_urgent) {
    change_urgency(is_urgent ? 1 : -1);
  }
}

void Task::start_if_free(ReadyTasks& ready) {
  if (state_ != State::kWaiting || blocks_ > 0) {
    return;
  }
  const bool is_free = (needs_finished_predecessors_ ? unfinished_ : unfollowable_) == 0;
  set_urgent(!is_free);
  if (is_free) {
    state_ = State::kStarted;
    ready.add(shared_from_this());
  }
}

void Task::unblock(ReadyTasks& ready) {
  std::scoped_lock lock(graph_mutex());
  unblock_locked(ready);
}

void Task::unblock_locked(ReadyTasks& ready) {
  --blocks_;
  start_if_free(ready);
}

// No other thread touches the list between the task's start and its end, so this needs no lock.
const Task::Edges& Task::unfinished_predecessors() {
  const auto finished = std::ranges::remove_if(
      predecessors_, [](const Edge& edge) { return edge.task->is_finished(); });
  if (!finished.empty()) {
    predecessors_.erase(finished.begin(), finished.end());
  }
  return predecessors_;
}

bool Task::wait_for_predecessors() {
  std::scoped_lock lock(graph_mutex());
  if (unfinished_ == 0) {
    return false;
  }
  state_ = State::kWaiting;
  needs_finished_predecessors_ = true;
  set_urgent(true);
  return true;
}

void Task::note_queued(ReadyTasks& ready) {
  std::scoped_lock lock(graph_mutex());
  is_queued_ = true;
  for (const std::shared_ptr<Task>& later : successors_) {
    if (is_followable_by(*later)) {
      --later->unfollowable_;
      later->start_if_free(ready);
    }
  }
}

void Task::finish(ReadyTasks& ready) {
  std::scoped_lock lock(graph_mutex());
  state_ = State::kDone;
  std::vector<std::shared_ptr<Task>> finishing;
  if (unfinished_ == 0) {
    count_as_finished(ready, finishing);
  }
  while (!finishing.empty()) {
    const std::shared_ptr<Task> task = std::move(finishing.back());
    finishing.pop_back();
    task->count_as_finished(ready, finishing);
  }
}

void Task::count_as_finished(ReadyTasks& ready, std::vector<std::shared_ptr<Task>>& finishing) {
  is_finished_.store(true, std::memory_order_release);
  predecessors_.clear();
  for (const std::shared_ptr<Task>& later : successors_) {
    --later->unfinished_;
    later->unfollowable_ -= is_followable_by(*later) ? 0 : 1;
    later->start_if_free(ready);
    if (later->state_ == State::kDone && later->unfinished_ == 0) {
      finishing.push_back(later);
    }
  }
  successors_.clear();
  if (batch_ != nullptr) {
    std::exchange(batch_, nullptr)->note_finished(ready);
  }
}

}  // namespace gantry
