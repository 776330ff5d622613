// Finds device memory for all that one construct maps anew or makes private.
//
// Small things lie side by side in a pack, ordered so that one copy carries everything that goes to
// the device and one everything that comes back. Yet each has storage of its own, which is freed
// without the others. The caller holds the table's lock.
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

  // For `assign_storage` itself.
  size_t alignment = 0;
  Placement* next_in_pack = nullptr;
};

// Where the small things went. A pack that is long, or that has to fill holes, is in several parts.
struct Pack {
  AddressRange first_part;
  AddressRange returning;    // what comes back from one of its parts, as device addresses
  bool is_in_place = false;  // it lies in pinned host memory
};

// Whether it goes in the pack, by its size.
bool is_small(const Placement& placement);

// The pack comes from `for_pack`. On failure nothing is kept.
Result<Pack> assign_storage(std::span<Placement> placements, Allocator& allocator,
                            Allocator& for_pack, MappingTable& table);

}  // namespace gantry
