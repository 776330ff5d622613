// The holes in some slabs of memory: finds the smallest that fits, and joins those that touch.
//
// It keeps no record of what is in use, so any part of what was taken can be put back. A call costs
// the logarithm of the number of holes, and a steady state allocates nothing. It never touches the
// memory, nor owns a slab. Not thread-safe: Allocator locks it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace gantry {

// One allocation of the vendor's. To an arena it is only a name, across which holes never join.
struct Slab;

class Arena {
 public:
  struct Span {
    uintptr_t begin = 0;
    uintptr_t end = 0;
    Slab* slab = nullptr;

    size_t bytes() const { return end - begin; }
  };

  // A new slab is all one hole, and so must be one that is removed.
  void add_slab(Span whole);
  void remove_slab(Span whole);

  // Each gives a hole in which an aligned address has `bytes` after it, or null. The hole is valid
  // until the next change. The first may overlook one that has less than `alignment` to spare.
  const Span* find_smallest(size_t bytes, size_t alignment) const;
  const Span* find_largest(size_t bytes, size_t alignment) const;
  // The hole that holds the address, or null.
  const Span* find_at(uintptr_t address) const;

  // `part` lies in `hole`, which one of the above gave.
  void take(const Span& hole, Span part);
  void put_back(Span part);

  size_t reserved_bytes() const { return reserved_bytes_; }
  size_t used_bytes() const { return used_bytes_; }

 private:
  struct BySize {
    bool operator()(const Span& left, const Span& right) const {
      return std::pair(left.bytes(), left.begin) < std::pair(right.bytes(), right.begin);
    }
  };
  struct ByEnd {
    bool operator()(const Span& left, const Span& right) const { return left.end < right.end; }
  };

  void add_hole(Span hole);
  void remove_hole(Span hole);
  void index(Span hole);

  // The hole that changed last, or an empty span. It usually changes next too, and so it stays out
  // of the sets, each of which has all the others.
  Span latest_;
  std::set<Span, BySize> by_size_;
  std::set<Span, ByEnd> by_end_;
  std::vector<std::set<Span>::node_type> spare_nodes_;
  size_t reserved_bytes_ = 0;
  size_t used_bytes_ = 0;
};

}  // namespace gantry
