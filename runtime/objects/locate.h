// Finds whose memory an address is. Any thread may call it.
#pragma once

#include "plugins-nextgen/common/devices/device.h"
#include "support/address_range.h"

namespace gantry {

struct Location {
  Device* device = nullptr;                        // null if no device knows it
  gantry_memory_kind kind = GANTRY_MEMORY_PINNED;  // which then only says that it is on the host
  uintptr_t device_address = 0;
};

// `preferred` is open. It fails if the range has been freed, or runs past the end of its
// allocation.
Result<Location> locate(Device& preferred, AddressRange range);

}  // namespace gantry
