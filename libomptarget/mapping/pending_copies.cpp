#include "libomptarget/mapping/pending_copies.h"

namespace gantry {

bool PendingCopies::overlaps(AddressRange range) {
  if (!std::exchange(tidy_, true)) {
    std::ranges::sort(ranges_, {}, &AddressRange::begin);
    size_t kept = 0;
    for (AddressRange next : ranges_) {
      if (kept > 0 && next.begin <= ranges_[kept - 1].end) {
        ranges_[kept - 1].end = std::max(ranges_[kept - 1].end, next.end);
      } else {
        ranges_[kept++] = next;
      }
    }
    ranges_.resize(kept);
  }
  auto next = std::ranges::upper_bound(ranges_, range.begin, {}, &AddressRange::end);
  return next != ranges_.end() && next->overlaps(range);
}

}  // namespace gantry
