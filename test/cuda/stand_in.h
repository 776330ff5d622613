// A libcuda.so.1 with two cards that run no kernels. All work is done when it is submitted.
//
// It keeps the real driver's rules on contexts, resets, graph capture, limits and registered
// memory. Where the real one would crash, on a handle of a destroyed context, it aborts. Any thread
// may call it. What follows is all that it adds to cuda.h.
#pragma once

#include <cuda.h>

namespace gantry::stand_in {

// What moves the cards' clock. A launch adds the latency if it follows a download, or if its stream
// is not stalled.
constexpr float kEventMilliseconds = 1.0F / 512;
constexpr float kKernelMilliseconds = 1.0F / 128;
constexpr float kLatencyMilliseconds = 1;

// As under CUDA_LAUNCH_BLOCKING: a launch returns only once its stream has got to it.
void make_launches_block(bool blocks);
// How often a stream has been told to wait for a value.
int count_stalls();
// The next call that works in a context gives this result.
void fail_next_call(CUresult result);
// As if a kernel in the current context had called malloc.
void use_heap();

}  // namespace gantry::stand_in
