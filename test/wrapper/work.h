// The slots that submit work. Each checks its arguments and keeps a copy of them.
#pragma once

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry::wrapper {

Status queue_mark(gantry_queue* handle, uint32_t work_flags, gantry_ticket* ticket);
Status launch(gantry_queue* handle, const gantry_launch* request, uint32_t work_flags,
              gantry_ticket* ticket);
Status copy(gantry_queue* handle, const gantry_copy* request, uint32_t work_flags,
            gantry_ticket* ticket);
Status copy_rect(gantry_queue* handle, const gantry_copy_rect* request, uint32_t work_flags,
                 gantry_ticket* ticket);
Status fill(gantry_queue* handle, void* address, uint8_t value, size_t bytes, uint32_t work_flags,
            gantry_ticket* ticket);

}  // namespace gantry::wrapper
