// A generic kernel's workers: the threads that wait for its main thread to reach a parallel region.
//
// The optimiser usually replaces the loop here with one of its own, which calls regions directly.
// Both follow one protocol: a block barrier, the region if there is one, and another block barrier.
#pragma once

#include "device/openmp/kernel.h"

namespace gantry::device {

// For every thread but the main one. Gives what __kmpc_target_init is to return.
int32_t become_worker(bool run_loop_here);

// For the main thread, after `form_team`. `work` may be a token that only the loop understands.
void run_on_workers(void* work, void** arguments, uint64_t count);
void dismiss_workers();

}  // namespace gantry::device
