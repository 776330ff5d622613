// Copies and fills, as work on a queue. One thread at a time for each queue.
#pragma once

#include "plugins-nextgen/amdgpu/queue.h"

namespace gantry::amdgpu {

// GANTRY_ERROR_UNSUPPORTED unless each GPU can be given access to the other's memory. ROCr runs
// such a copy on the source's engine, and wants both to reach both buffers.
Status check_peers(const Gpu& first, const Gpu& second);

// On success, the queue's last ticket is theirs. Each may give GANTRY_ERROR_UNSUPPORTED as the
// table allows: the first for a shape of several rows, the second for a range.
Status submit_copy(Queue& queue, const gantry_copy_rect& shape, uint32_t flags);
Status submit_fill(Queue& queue, void* address, uint8_t value, size_t bytes, uint32_t flags);

}  // namespace gantry::amdgpu
