// Finds when a stream's work ran, on the host's clock. Only the stream's borrower calls it.
//
// Lengths and gaps are by the device's own clock where the plugin has timestamps. Elsewhere the
// host notes what it sees. It never waits, so work takes the same route whether it is timed or not.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "plugins-nextgen/common/queues/queue.h"

namespace gantry {

struct WorkSpan {
  Clock::time_point begin;
  Clock::time_point end;
  std::optional<uint32_t> stream;  // its number on its device; empty for work of the host's
};

class WorkTimer {
 public:
  WorkTimer(DeviceHandle& device, Queue& queue, uint32_t stream)
      : device_(device), queue_(queue), stream_(stream) {}

  bool has_timestamps() const { return device_.table().timestamp != nullptr; }
  // Calls `submit`, and times all that it submits as one piece.
  Status time(const std::function<Status()>& submit);
  // The same for one kernel, which `launch` gives to the queue with those timestamps.
  Status time_launch(const std::function<Status(LaunchTimestamps*)>& launch);
  // A span for each of the oldest pieces, for which the host has waited just now.
  std::vector<WorkSpan> take(size_t pieces);

 private:
  // The beginning or the end of a piece.
  struct Edge {
    Clock::time_point submitted;
    std::optional<uint32_t> timestamp;
  };

  // Gives the number of a timestamp for it, if there is one to spare.
  std::optional<uint32_t> add_edge();
  void submit_edge(uint32_t work_flags);
  Result<std::vector<Clock::time_point>> read_timestamps(size_t edges, Clock::time_point now);

  DeviceHandle& device_;
  Queue& queue_;
  const uint32_t stream_;
  std::deque<Edge> edges_;
  uint32_t next_timestamp_ = 0;
  Clock::time_point last_end_;
};

}  // namespace gantry
