// Learns whether one kernel is faster with its small mappings left in pinned host memory.
//
// That saves a copy each way, but every access crosses the link, which is ruinous for a kernel that
// uses the data heavily. Nothing in an image says which kind it is, so short regions that repeat
// with the same sizes and scalars are timed both ways. After a loss, the next try waits until the
// loss is a small share of the time since. Not thread-safe.
#pragma once

#include <cstdint>

#include "support/spin.h"

namespace gantry {

class InPlaceTrial {
 public:
  // `signature` stands for all that is known about the amount of work.
  bool choose_in_place(uint64_t signature);
  // `only_results` means that the mappings are a few scalars, beside a teams reduction.
  void record(Duration took, bool only_results);

 private:
  static constexpr int64_t kLaunchesBeforeATry = 8;

  uint64_t signature_ = 0;
  bool in_place_ = false;
  Duration with_copies_ = Duration::max();  // the best time since the last try
  int64_t launches_before_try_ = kLaunchesBeforeATry;
  Duration credit_{};  // what the present try has saved
};

}  // namespace gantry
