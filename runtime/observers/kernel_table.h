// The summary's table of how each kernel ran, and the advice that goes with it. Not thread-safe.
#pragma once

#include <map>
#include <span>
#include <string>

#include "runtime/observers/activity.h"

namespace gantry {

class KernelTable {
 public:
  // `kernel` is one of the activity's operations.
  void add(const std::string& name, const Activity& activity, const Operation& kernel);

  // Both are for those kernels, in that order. Each line starts with a line break.
  std::string format(std::span<const std::string> names) const;
  std::string advice(std::span<const std::string> names) const;

 private:
  struct Range {
    void add(uint64_t value);
    std::string format() const;

    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
  };

  struct Row {
    uint64_t launches = 0;
    Duration time{};
    Duration waited{};
    Range teams;
    Range threads;
    Duration longest{};
    LaunchFacts facts;  // of the longest launch
  };

  std::map<std::string, Row> rows_;
};

// "12.3 us", "1.25 ms".
std::string format_time(Duration time);

}  // namespace gantry
