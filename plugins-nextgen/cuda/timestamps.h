// A queue's timestamps, which are events. Calls on one queue never overlap.
//
// Only CUPTI can read a kernel's own times, and it serves one tool in a process. Events round a
// kernel give two things more. If the stream is idle, the first is recorded before the host has
// even submitted the kernel, so the stream is stalled until it has all three. And the device takes
// microseconds to record an event, which the time between two adjacent ones shows.
#pragma once

#include "plugins-nextgen/cuda/queue.h"

namespace gantry::cuda {

// The table's slots of the same names.
Status timestamp(gantry_queue* queue, uint32_t number, uint32_t flags, gantry_ticket* ticket);
Status launch_timed(gantry_queue* queue, const gantry_launch* request, uint32_t begin, uint32_t end,
                    uint32_t flags, gantry_ticket* ticket);
Status time_between(gantry_queue* queue, uint32_t first, uint32_t second, uint64_t* nanoseconds);

}  // namespace gantry::cuda
