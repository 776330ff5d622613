// Learns whether one kernel is faster with its small mappings left in pinned host memory.
//
// That saves a copy each way, but every access crosses the link, which is ruinous for a kernel that
// uses the data heavily. Nothing in an image says which kind it is, so short regions that repeat
// with the same sizes and scalars are timed both ways. After a loss, the next try waits until the
// loss is a small share of the time since. Not thread-safe.
#pragma once

#include <cstdint>
#include <optional>

#include "plugins-nextgen/common/launch_shape.h"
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

// Sums up what a launch's arguments say about its amount of work.
class WorkSignature {
 public:
  WorkSignature(const KernelEnvironment& kernel, uint64_t trip_count)
      : reduces_(kernel.has_teams_reduction()), value_(trip_count) {}

  void add_range(size_t bytes) { mix(bytes); }
  void add_scalar(uint64_t slot, size_t bytes);

  bool reduces() const { return reduces_; }
  uint64_t value() const { return value_; }

 private:
  void mix(uint64_t part) { value_ = value_ * 0x100000001b3 + part; }

  const bool reduces_;
  uint64_t value_;
};

// One kernel's trial, with its clock, as far as GANTRY_IN_PLACE leaves the choice to it.
class InPlaceChooser {
 public:
  // Before the region maps anything.
  bool start_region(const WorkSignature& work);
  // Once its kernel is over, whether or not `start_region` was called for it.
  void end_region(size_t small_bytes);

 private:
  InPlaceTrial trial_;
  std::optional<Clock::time_point> started_;
  bool reduces_ = false;
};

}  // namespace gantry
