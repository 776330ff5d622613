// The table's slots for memory, under each strategy. Any thread may call them.
#pragma once

#include "plugins-nextgen/opencl/device.h"

namespace gantry::opencl {

Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t alignment,
                 void** address);
Status mem_free(gantry_device* device, gantry_memory_kind kind, void* address);
// Gives the driver back whatever `mem_free` has had to keep, and no kernel lists any more.
void finish_freeing(const gantry_device& device);
Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info);

}  // namespace gantry::opencl
