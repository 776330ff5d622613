// Finds when a stream's work ran, on the host's clock. Only the stream's borrower calls it.
//
// Lengths and gaps are by the device's own clock where the plugin has timestamps. Elsewhere the
// host waits for each piece before it submits the next, and notes what it sees.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "plugins-nextgen/common/queue.h"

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

  // Calls `submit`, and times all that it submits as one piece.
  Status time(const std::function<Status()>& submit);
  // Once the queue is drained: a span for each piece since the last call.
  std::vector<WorkSpan> take();

 private:
  void note_time(uint32_t work_flags);
  Result<std::vector<Clock::time_point>> read_timestamps(Clock::time_point now);

  DeviceHandle& device_;
  Queue& queue_;
  const uint32_t stream_;
  std::vector<Clock::time_point> submitted_;  // each piece's beginning and end, by the host
  size_t timestamps_ = 0;                     // how many of those have one
};

}  // namespace gantry
