// Finds device memory for all that one construct maps anew or makes private.
//
// Small things share one allocation, ordered so that one copy carries everything that goes to the
// device and one everything that comes back. The caller holds the table's lock.
#pragma once

#include <span>

#include "libomptarget/mapping/mapping_table.h"

namespace gantry {

struct Placement {
  AddressRange host;
  uintptr_t base;
  uint64_t flags;  // only `to` and `from` matter
  const char* name;

  // The result. The storage has no user yet.
  Storage* storage = nullptr;
  uintptr_t device = 0;
};

// Gives the device range that holds the small things that come back. On failure nothing is kept.
Result<AddressRange> place(std::span<Placement> placements, Allocator& allocator,
                           MappingTable& table);

}  // namespace gantry
