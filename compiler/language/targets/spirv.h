// The primitives for Intel GPUs, which are the device runtime's: gantry-link adds it to every
// module.
#pragma once

#ifdef __GANTRY_CUDA_SOURCE__
constexpr int warpSize = 32;
#else
constexpr int warpSize = 64;
// HIP programs that need the size in the preprocessor take 32 unless this is defined.
#ifdef __HIPCC__
#define __GFX9__ 1
#endif
#endif

#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

extern "C" __device__
    __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file,
                                                 unsigned line, const char* function) noexcept;

namespace gantry::device {

__device__ __attribute__((const)) unsigned thread_in_block(int axis);
__device__ __attribute__((const)) unsigned block_threads(int axis);
__device__ __attribute__((const)) unsigned block_in_grid(int axis);
__device__ __attribute__((const)) unsigned grid_blocks(int axis);
__device__ void block_barrier();
__device__ void sync_lanes(unsigned long long lanes);
__device__ unsigned long clock_ticks();

}  // namespace gantry::device

// Not the aligned barrier: kernels commonly let their spare threads return before one.
__GANTRY_INLINE void __syncthreads() {
  gantry::device::block_barrier();
}

namespace gantry::language {

using device::block_in_grid;
using device::block_threads;
using device::grid_blocks;
using device::thread_in_block;

using LaneMask = unsigned long long;

__GANTRY_INLINE void wait_for_lanes() {
  device::sync_lanes(~0ULL);
}

__GANTRY_INLINE unsigned long long cycles() {
  return device::clock_ticks();
}

__GANTRY_INLINE unsigned long long steady_ticks() {
  return device::clock_ticks();
}

}  // namespace gantry::language

#include "warps_in_memory.h"
