// Under unified shared memory, the ranges that are mapped and whose storage is the host's own.
//
// They need no device address, and may overlap or grow in ways that the table's mappings may not.
// They are known only so that a `close` map finds them present, and makes no second copy. Not
// thread-safe: DataEnvironment locks it.
#pragma once

#include <absl/container/btree_map.h>

#include "support/address_range.h"

namespace gantry {

class HostMappings {
 public:
  // A range's count changes once between two calls of this, however many items name it.
  void begin_construct() { ++construct_; }

  // Ranges that overlap become one, which lasts until all of them have been released.
  void add(AddressRange range);
  void release(AddressRange range, bool deletes);
  bool overlaps(AddressRange range) const;

 private:
  struct Entry {
    uintptr_t begin;
    uint64_t references;
    uint64_t counted_by;
  };

  absl::btree_map<uintptr_t, Entry> by_end_;
  uint64_t construct_ = 0;
};

}  // namespace gantry
