#include "libomptarget/mapping/host_mappings.h"

#include <utility>

namespace gantry {

void HostMappings::add(AddressRange range) {
  uint64_t references = 1;
  auto next = by_end_.upper_bound(range.begin);
  while (next != by_end_.end() && next->second.begin < range.end) {
    const auto& [end, entry] = *next;
    references += entry.references - (entry.counted_by == construct_ ? 1 : 0);
    range = {std::min(range.begin, entry.begin), std::max(range.end, end)};
    next = by_end_.erase(next);
  }
  by_end_.emplace_hint(next, range.end, Entry{range.begin, references, construct_});
}

void HostMappings::release(AddressRange range, bool deletes) {
  auto next = by_end_.upper_bound(range.begin);
  while (next != by_end_.end() && next->second.begin < range.end) {
    Entry& entry = next->second;
    entry.references -= std::exchange(entry.counted_by, construct_) == construct_ ? 0 : 1;
    next = deletes || entry.references == 0 ? by_end_.erase(next) : std::next(next);
  }
}

bool HostMappings::overlaps(AddressRange range) const {
  const auto next = by_end_.upper_bound(range.begin);
  return next != by_end_.end() && next->second.begin < range.end;
}

}  // namespace gantry
