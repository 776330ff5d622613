#include "simulators/level_zero/executor/global_view.h"

#include <algorithm>
#include <bit>

#include "simulators/level_zero/rules.h"

namespace gantry::sim::ze {
namespace {

void add_runs(RangeSet& set, uint64_t address, std::span<const uint64_t> bits) {
  for (uint64_t word : bits) {
    while (word != 0) {
      int first = std::countr_zero(word);
      set.add(address + first, std::countr_one(word >> first));
      word &= word + (uint64_t{1} << first);  // the carry clears the run
    }
    address += 64;
  }
}

}  // namespace

GlobalView::~GlobalView() {
  for (const std::shared_ptr<Object>& allocation : used_) {
    --allocation->users;
  }
}

bool GlobalView::is_resident(const Allocation& allocation) const {
  return rights_.indirect[static_cast<size_t>(allocation.kind)] ||
         allocation.resident_on.contains(rights_.device) ||
         allocation.resident_on.contains(rights_.device->root) ||
         std::ranges::count(rights_.arguments, &allocation) != 0 ||
         std::ranges::count(globals_, allocation.address) != 0;
}

void GlobalView::admit(Allocation& allocation) {
  if (!admitted_.insert(&allocation).second) {
    return;
  }
  space_.check_owner(allocation, *rights_.context, *rights_.device, who_);
  if (!is_resident(allocation)) {
    broken(kNotResident, "{} reaches {} through a stored pointer", who_, allocation.describe());
  }
  ++allocation.users;
  used_.push_back(allocation.shared_from_this());
}

std::byte* GlobalView::reach_slowly(uint64_t address, uint64_t bytes, abi::Access access) {
  Allocation* allocation = space_.find(address);
  if (allocation == nullptr || !allocation->holds(address, bytes)) {
    return nullptr;
  }
  admit(*allocation);
  uint64_t end = address + bytes;
  if (end - allocation->address > 4 * kGiB && !rights_.large_buffers) {
    broken(kLargeBuffer, "{} touches {}", who_, space_.describe(address));
  }

  for (uint64_t begin = address - address % kPageBytes; begin < end; begin += kPageBytes) {
    Page& page = pages_[begin];
    page.host_can_read = allocation->kind != MemoryKind::kDevice;
    uint64_t inside =
        std::min<uint64_t>(kPageBytes, allocation->address + allocation->bytes - begin);
    recent_[slot_of(begin)] = {begin, inside, allocation->storage_of(begin), &page};
    uint64_t last = std::min(end, begin + kPageBytes);
    for (uint64_t at = std::max(address, begin); at < last; at += kShortBytes) {
      mark_short(page, at - begin, std::min(kShortBytes, last - at), access);
    }
  }
  return allocation->storage_of(address);
}

Footprint GlobalView::footprint() const {
  Footprint footprint;
  for (const auto& [address, page] : pages_) {
    const auto& [reads, writes, synchronised] = page.bits;
    add_runs(footprint.reads, address, reads);
    add_runs(footprint.writes, address, writes);
    add_runs(footprint.synchronised, address, synchronised);
    if (page.host_can_read && writes != Bits{}) {
      footprint.written_for_host = address;
    }
  }
  return footprint;
}

}  // namespace gantry::sim::ze
