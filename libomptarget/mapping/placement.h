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

// Where the small things went.
struct Pack {
  size_t bytes = 0;
  bool in_place = false;   // in the space that was offered
  AddressRange returning;  // the part that comes back, as device addresses
};

// The small things go in `offered` if they fit. It is aligned to a page, and its owner frees it. On
// failure nothing is kept.
Result<Pack> place(std::span<Placement> placements, AddressRange offered, Allocator& allocator,
                   MappingTable& table);

}  // namespace gantry
