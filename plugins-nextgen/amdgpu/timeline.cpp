#include "plugins-nextgen/amdgpu/timeline.h"

#include "plugins-nextgen/amdgpu/platform.h"

namespace gantry::amdgpu {
namespace {

// A fault does not wake a thread that sleeps on a signal, so this bounds how late it is noticed.
constexpr uint64_t kLongestSleepNanoseconds = 50'000'000;

hsa_signal_value_t observe(const Completion& completion, uint64_t sleep_nanoseconds) {
  if (sleep_nanoseconds == 0) {
    return rocr.hsa_signal_load_scacquire(completion.signal);
  }
  uint64_t ticks = platform().to_ticks(std::min(sleep_nanoseconds, kLongestSleepNanoseconds));
  return rocr.hsa_signal_wait_scacquire(completion.signal, HSA_SIGNAL_CONDITION_LT,
                                        completion.value + 1, ticks, HSA_WAIT_STATE_BLOCKED);
}

}  // namespace

void Timeline::add(gantry_ticket ticket, Completion completion) {
  next_.ticket = ticket;
  next_.completion = std::move(completion);
  next_.argument_position = arguments_.position();
  covered_arguments_ = arguments_.position();
  // Swapping reuses the list of a point that has been passed, so nothing is allocated.
  std::swap(next_, points_[end_++ % points_.size()]);
}

// Points are looked at in order, because nothing that follows a failed copy ever completes.
Status Timeline::advance(uint64_t sleep_nanoseconds) {
  GANTRY_TRY(health_.check());
  for (; !is_empty(); ++first_) {
    Point& point = points_[first_ % points_.size()];
    const hsa_signal_value_t value = observe(point.completion, sleep_nanoseconds);
    if (value < 0 || (value > point.completion.value && sleep_nanoseconds > 0)) {
      return health_.check_copies();
    }
    if (value > point.completion.value) {
      break;
    }
    pass(point);
    sleep_nanoseconds = 0;
  }
  // A kernel that has met a page fault may still run to its end.
  return health_.check();
}

void Timeline::pass(Point& point) {
  completed_ = point.ticket;
  arguments_.release_through(point.argument_position);
  if (point.queue != nullptr) {
    std::exchange(point.queue, nullptr)->note_completed(point.packet);
  }
  point.completion = {};
  point.retained.clear();
}

void Timeline::abandon() {
  auto abandon_point = [](Point& point) {
    point.completion.share.abandon();
    std::ranges::for_each(point.retained, &Signal::abandon);
  };
  abandon_point(next_);
  std::ranges::for_each(points_, abandon_point);
}

}  // namespace gantry::amdgpu
