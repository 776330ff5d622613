// The table's slots that copy and fill memory. Calls on one queue never overlap.
#pragma once

#include "plugins-nextgen/opencl/queue.h"

namespace gantry::opencl {

Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket);
Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket);
Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket);

}  // namespace gantry::opencl
