// Reads the process's own memory through the kernel, at addresses that may be no memory at all.
//
// Any thread may call it.
#pragma once

#include "support/address_range.h"

namespace gantry {

// Copies as far as the range can be read, and gives how many bytes that was.
size_t copy_readable(void* to, AddressRange from);

}  // namespace gantry
