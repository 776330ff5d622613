// A queue's timestamps. Calls on one queue never overlap.
//
// A kernel's own times come from its event, by a counter that is narrower than the one that
// timestamps read, and need not agree with it. So only the kernel's length is taken from there, and
// it is counted back from the timestamp that follows the kernel.
#pragma once

#include "plugins-nextgen/level_zero/queue.h"

namespace gantry::level_zero {

// The table's slots of the same names.
Status timestamp(gantry_queue* queue, uint32_t number, uint32_t flags, gantry_ticket* ticket);
Status launch_timed(gantry_queue* queue, const gantry_launch* launch, uint32_t begin, uint32_t end,
                    uint32_t flags, gantry_ticket* ticket);
Status time_between(gantry_queue* queue, uint32_t first, uint32_t second, uint64_t* nanoseconds);
Status event_record_timed(gantry_queue* queue, gantry_event** event, uint32_t flags,
                          gantry_ticket* ticket);
Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds);

}  // namespace gantry::level_zero
