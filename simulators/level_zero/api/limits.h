// What devices say of themselves, and then hold programs to.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "simulators/level_zero/platform.h"

namespace gantry::sim::ze {

constexpr std::array<uint32_t, 3> kSubGroupSizes{8, 16, 32};
constexpr uint64_t kMaxArgumentBytes = 2048;

// Without the relaxed-limits descriptor.
inline uint64_t largest_plain_allocation(const Platform& platform) {
  return std::min(4 * kGiB, platform.memory_mib * kMiB);
}

struct QueueGroup {
  bool computes;
  uint32_t queues;
  size_t longest_fill_pattern;
};

// By ordinal. The main copy engine has a group to itself, and the link engines share another.
inline std::span<const QueueGroup> queue_groups(const Chip& chip) {
  static constexpr std::array kGroups{QueueGroup{true, 1, 128}, QueueGroup{false, 1, 1},
                                      QueueGroup{false, 8, 1}};
  return std::span(kGroups).first(1 + chip.copy_groups);
}

}  // namespace gantry::sim::ze
