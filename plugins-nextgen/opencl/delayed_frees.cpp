#include "plugins-nextgen/opencl/delayed_frees.h"

#include <algorithm>

#include "plugins-nextgen/opencl/event.h"

namespace gantry::opencl {
namespace {

bool has_ended(const std::pair<const gantry_queue* const, std::weak_ptr<Event>>& launch) {
  const std::shared_ptr<Event> end = launch.second.lock();
  const Result<bool> is_complete = end != nullptr ? end->poll() : Result<bool>(true);
  return !is_complete.ok() || *is_complete;
}

}  // namespace

void DelayedFrees::note_launch(const gantry_queue* queue, std::weak_ptr<Event> end) {
  std::scoped_lock lock(mutex_);
  last_launches_[queue] = std::move(end);
}

void DelayedFrees::add(const Allocation& allocation) {
  std::scoped_lock lock(mutex_);
  std::erase_if(last_launches_, has_ended);
  waiting_.emplace_back(allocation, last_launches_);
}

std::vector<Allocation> DelayedFrees::take_due() {
  std::scoped_lock lock(mutex_);
  std::vector<Allocation> due;
  while (!waiting_.empty() && std::ranges::all_of(waiting_.front().second, has_ended)) {
    due.push_back(waiting_.front().first);
    waiting_.pop_front();
  }
  return due;
}

}  // namespace gantry::opencl
