// The commands that a queue takes. Calls on one queue never overlap.
#pragma once

#include "plugins-nextgen/level_zero/queue.h"

namespace gantry::level_zero {

Status submit_kernel(Queue& queue, const gantry_launch& launch, Command command,
                     gantry_ticket* ticket);

// The table's slots of the same names.
Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket);
Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket);
Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket);
Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket);

}  // namespace gantry::level_zero
