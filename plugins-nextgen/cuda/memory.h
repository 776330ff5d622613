// The table's memory slots, but for those that pin. Any thread may call them.
#pragma once

#include "plugins-nextgen/cuda/context.h"

namespace gantry::cuda {

Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t alignment,
                 void** address);
Status mem_free(gantry_device* device, gantry_memory_kind kind, void* address);
Status mem_available(gantry_device* device, uint64_t* bytes);
Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info);
Status peer_enable(gantry_device* device, gantry_device* source);

}  // namespace gantry::cuda
