#include "plugins-nextgen/common/memory/arena.h"

#include <algorithm>

#include "support/bytes.h"

namespace gantry {
namespace {

// There may be any number of holes that are large enough but for their alignment.
constexpr int kMostTightHolesTried = 8;

// It adds no size to an address, since Intel's lie so high that the sum could wrap round.
bool fits(const Arena::Span& hole, size_t bytes, size_t alignment) {
  const uintptr_t begin = align_up(hole.begin, alignment);
  return begin <= hole.end && bytes <= hole.end - begin;
}

}  // namespace

void Arena::index(Span hole) {
  auto add_to = [&](auto& holes) {
    if (spare_nodes_.empty()) {
      holes.insert(hole);
      return;
    }
    spare_nodes_.back().value() = hole;
    holes.insert(std::move(spare_nodes_.back()));
    spare_nodes_.pop_back();
  };
  add_to(by_size_);
  add_to(by_end_);
}

void Arena::add_hole(Span hole) {
  if (latest_.bytes() > 0) {
    index(latest_);
  }
  latest_ = hole;
}

void Arena::remove_hole(Span hole) {
  if (hole.end == latest_.end) {
    latest_ = {};
    return;
  }
  spare_nodes_.push_back(by_size_.extract(hole));
  spare_nodes_.push_back(by_end_.extract(hole));
}

void Arena::add_slab(Span whole) {
  reserved_bytes_ += whole.bytes();
  add_hole(whole);
}

void Arena::remove_slab(Span whole) {
  reserved_bytes_ -= whole.bytes();
  remove_hole(whole);
}

const Arena::Span* Arena::find_smallest(size_t bytes, size_t alignment) const {
  auto hole = by_size_.lower_bound({0, bytes});
  for (int tried = 1; hole != by_size_.end() && !fits(*hole, bytes, alignment); ++tried) {
    hole = tried < kMostTightHolesTried ? std::next(hole)
                                        : by_size_.lower_bound({0, bytes + alignment - 1});
  }
  const Span* smallest = hole != by_size_.end() ? &*hole : nullptr;
  const bool latest_wins =
      fits(latest_, bytes, alignment) && (smallest == nullptr || BySize()(latest_, *smallest));
  return latest_wins ? &latest_ : smallest;
}

const Arena::Span* Arena::find_largest(size_t bytes, size_t alignment) const {
  const Span& largest =
      by_size_.empty() ? latest_ : std::max(latest_, *by_size_.rbegin(), BySize());
  return fits(largest, bytes, alignment) ? &largest : find_smallest(bytes, alignment);
}

const Arena::Span* Arena::find_at(uintptr_t address) const {
  if (address >= latest_.begin && address < latest_.end) {
    return &latest_;
  }
  const auto hole = by_end_.upper_bound({.end = address});
  return hole != by_end_.end() && hole->begin <= address ? &*hole : nullptr;
}

void Arena::take(const Span& hole, Span part) {
  const Span whole = hole;
  used_bytes_ += part.bytes();
  remove_hole(whole);
  if (whole.begin < part.begin) {
    add_hole({whole.begin, part.begin, whole.slab});
  }
  if (part.end < whole.end) {
    add_hole({part.end, whole.end, whole.slab});
  }
}

void Arena::put_back(Span part) {
  used_bytes_ -= part.bytes();
  for (const uintptr_t neighbour : {part.begin - 1, part.end}) {
    if (const Span* hole = find_at(neighbour); hole != nullptr && hole->slab == part.slab) {
      part = {std::min(part.begin, hole->begin), std::max(part.end, hole->end), part.slab};
      remove_hole(*hole);
    }
  }
  add_hole(part);
}

}  // namespace gantry
