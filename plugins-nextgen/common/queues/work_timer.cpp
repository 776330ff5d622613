#include "plugins-nextgen/common/queues/work_timer.h"

#include <algorithm>

namespace gantry {

std::optional<uint32_t> WorkTimer::add_edge() {
  const uint32_t timestamps = std::max<uint32_t>(device_.info().queue_depth, GANTRY_TIMESTAMPS);
  const uint32_t number = edges_.empty() ? 0 : next_timestamp_;
  next_timestamp_ = (number + 1) % timestamps;
  edges_.emplace_back(Clock::now());
  return has_timestamps() && edges_.size() <= timestamps ? std::optional(number) : std::nullopt;
}

// A timestamp that fails, or that is still in use, only makes the times less exact.
void WorkTimer::submit_edge(uint32_t work_flags) {
  const std::optional<uint32_t> number = add_edge();
  if (number && queue_.submit(device_.table().timestamp, work_flags, *number).ok()) {
    edges_.back().timestamp = number;
  }
}

Status WorkTimer::time(const std::function<Status()>& submit) {
  submit_edge(0);
  Status outcome = submit();
  submit_edge(GANTRY_WORK_HOST_WAITS);
  return outcome;
}

Status WorkTimer::time_launch(const std::function<Status(LaunchTimestamps*)>& launch) {
  if (device_.table().launch_timed == nullptr) {
    return time([&] { return launch(nullptr); });
  }
  const std::optional<uint32_t> begin = add_edge();
  const std::optional<uint32_t> end = add_edge();
  if (!begin || !end) {
    return launch(nullptr);
  }
  LaunchTimestamps timestamps = {*begin, *end};
  Status outcome = launch(&timestamps);
  if (timestamps.were_set) {
    edges_[edges_.size() - 2].timestamp = begin;
    edges_.back().timestamp = end;
  }
  return outcome;
}

// The two clocks are not compared. The work is placed as early as lets no timestamp precede its
// own submission, nor the work that was before it on the stream.
Result<std::vector<Clock::time_point>> WorkTimer::read_timestamps(size_t edges,
                                                                  Clock::time_point now) {
  const std::optional<uint32_t> first = edges_.front().timestamp;
  const Clock::time_point earliest = std::max(edges_.front().submitted, last_end_);
  std::vector<Duration> offsets = {Duration::zero()};
  Clock::time_point origin = earliest;
  for (size_t index = 1; index < edges; ++index) {
    const Edge& edge = edges_[index];
    if (!first || !edge.timestamp) {
      return Status(GANTRY_ERROR_UNSUPPORTED, "the work has no timestamps");
    }
    uint64_t nanoseconds = 0;
    GANTRY_TRY(queue_.ask(device_.table().time_between, *first, *edge.timestamp, &nanoseconds));
    offsets.push_back(std::max(offsets.back(), Duration(nanoseconds)));
    origin = std::max(origin, edge.submitted - offsets.back());
  }
  origin = std::min(origin, now - offsets.back());
  std::vector<Clock::time_point> times(offsets.size());
  std::ranges::transform(offsets, times.begin(),
                         [&](Duration offset) { return std::max(origin + offset, earliest); });
  return times;
}

std::vector<WorkSpan> WorkTimer::take(size_t pieces) {
  if (pieces == 0) {
    return {};
  }
  const size_t edges = 2 * pieces;
  const Clock::time_point now = Clock::now();
  std::vector<Clock::time_point> times;
  if (Result<std::vector<Clock::time_point>> exact = read_timestamps(edges, now); exact.ok()) {
    times = std::move(*exact);
  } else {
    for (size_t index = 0; index + 1 < edges; ++index) {
      times.push_back(std::max(edges_[index].submitted, last_end_));
    }
    times.push_back(now);
  }
  edges_.erase(edges_.begin(), edges_.begin() + static_cast<ptrdiff_t>(edges));
  last_end_ = times.back();

  std::vector<WorkSpan> spans;
  for (size_t i = 0; i < times.size(); i += 2) {
    spans.push_back({times[i], times[i + 1], stream_});
  }
  return spans;
}

}  // namespace gantry
