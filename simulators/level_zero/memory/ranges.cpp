#include "simulators/level_zero/memory/ranges.h"

#include <algorithm>

namespace gantry::sim::ze {

void RangeSet::add(uint64_t address, uint64_t bytes) {
  if (bytes == 0) {
    return;
  }
  Range added{address, address + bytes};
  auto first = std::ranges::lower_bound(ranges_, added.begin, {}, &Range::end);
  auto last = std::ranges::upper_bound(first, ranges_.end(), added.end, {}, &Range::begin);
  if (first == last) {
    ranges_.insert(first, added);
    return;
  }
  *first = {std::min(first->begin, added.begin), std::max((last - 1)->end, added.end)};
  ranges_.erase(first + 1, last);
}

std::optional<uint64_t> RangeSet::first_shared(const RangeSet& other) const {
  auto mine = ranges_.begin();
  auto theirs = other.ranges_.begin();
  while (mine != ranges_.end() && theirs != other.ranges_.end()) {
    if (mine->end <= theirs->begin) {
      ++mine;
    } else if (theirs->end <= mine->begin) {
      ++theirs;
    } else {
      return std::max(mine->begin, theirs->begin);
    }
  }
  return std::nullopt;
}

}  // namespace gantry::sim::ze
