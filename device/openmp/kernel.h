// Facts that hold for a whole kernel: how the link built it and what the host passed to it.
//
// Every thread stores them when the kernel starts. Once the runtime is inlined the link folds the
// loads, and with them the code for every mode but the kernel's own.
#pragma once

#include "device/base/base.h"
#include "device/interface/openmp.h"

namespace gantry::device {

Mode kernel_mode();
bool is_generic();
LaunchWord launch_word();

// OpenMP's view of the block. It is the hardware's, except in a sparse kernel, where only the first
// lane of each warp runs.
uint32_t thread_number();
uint32_t thread_count();
uint32_t threads_per_warp();
bool threads_run_in_lockstep();

// The thread that runs a generic kernel's serial code: the first of the last warp.
uint32_t main_thread();
// The most threads that a parallel region can have.
uint32_t thread_limit();

// For a place that every thread of the block reaches through the same instructions. The link drops
// it where it orders nothing.
extern "C" void __gantry_aligned_barrier();

}  // namespace gantry::device
