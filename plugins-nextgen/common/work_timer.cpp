#include "plugins-nextgen/common/work_timer.h"

#include <algorithm>

namespace gantry {

// A timestamp that fails only makes the times less exact.
void WorkTimer::note_time(uint32_t work_flags) {
  const auto slot = device_.table().timestamp;
  const bool has_all = timestamps_ == submitted_.size();
  submitted_.push_back(Clock::now());
  if (slot != nullptr && has_all && timestamps_ < GANTRY_TIMESTAMPS &&
      queue_.submit(slot, work_flags, static_cast<uint32_t>(timestamps_)).ok()) {
    ++timestamps_;
  }
}

Status WorkTimer::time(const std::function<Status()>& submit) {
  if (timestamps_ < submitted_.size()) {
    GANTRY_TRY(queue_.drain());
    submitted_.back() = Clock::now();
  }
  note_time(0);
  Status outcome = submit();
  note_time(GANTRY_WORK_HOST_WAITS);
  return outcome;
}

// The two clocks are not compared. The work is placed as early as lets no timestamp precede its
// own submission.
Result<std::vector<Clock::time_point>> WorkTimer::read_timestamps(Clock::time_point now) {
  std::vector<Duration> offsets = {Duration::zero()};
  Clock::time_point origin = submitted_.front();
  for (uint32_t number = 1; number < timestamps_; ++number) {
    uint64_t nanoseconds = 0;
    GANTRY_TRY(queue_.ask(device_.table().time_between, 0, number, &nanoseconds));
    offsets.push_back(std::max(offsets.back(), Duration(nanoseconds)));
    origin = std::max(origin, submitted_[number] - offsets.back());
  }
  origin = std::min(origin, now - offsets.back());
  std::vector<Clock::time_point> times(offsets.size());
  std::ranges::transform(offsets, times.begin(), [&](Duration offset) {
    return std::max(origin + offset, submitted_.front());
  });
  return times;
}

std::vector<WorkSpan> WorkTimer::take() {
  if (submitted_.empty()) {
    return {};
  }
  const Clock::time_point now = Clock::now();
  std::vector<Clock::time_point> times = submitted_;
  times.back() = now;
  if (timestamps_ == submitted_.size()) {
    if (Result<std::vector<Clock::time_point>> exact = read_timestamps(now); exact.ok()) {
      times = *exact;
    }
  }
  submitted_.clear();
  timestamps_ = 0;

  std::vector<WorkSpan> spans;
  for (size_t i = 0; i < times.size(); i += 2) {
    spans.push_back({times[i], times[i + 1], stream_});
  }
  return spans;
}

}  // namespace gantry
