// Level Zero's three kinds of memory. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/level_zero/device.h"

namespace gantry::level_zero {

// The table's slots of the same names.
Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t alignment,
                 void** address);
Status mem_free(gantry_device* device, gantry_memory_kind kind, void* address);
Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info);
Status peer_enable(gantry_device* device, gantry_device* source);

}  // namespace gantry::level_zero
