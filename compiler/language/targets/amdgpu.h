// The primitives for AMD GPUs. The device runtime supplies printf, malloc and __assert_fail, and is
// linked only into a module that calls one of them.
#pragma once

// CUDA's programs count on 32 lanes, so there a wave of 64 is two warps.
#if (defined(__GFX8__) || defined(__GFX9__)) && !defined(__GANTRY_CUDA_SOURCE__)
constexpr int warpSize = 64;
#else
constexpr int warpSize = 32;
#endif

// The further arguments are hints about NVIDIA's multiprocessors.
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

extern "C" __device__
    __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file,
                                                 unsigned line, const char* function) noexcept;

namespace gantry::language {

using LaneMask = unsigned long long;

namespace wave {
#include "device/arch/amdgpu_common.h"
}  // namespace wave

using wave::block_barrier;
using wave::block_in_grid;
using wave::block_threads;
using wave::grid_blocks;
using wave::thread_in_block;

__GANTRY_INLINE unsigned start_of_warp() {
#ifdef __GANTRY_CUDA_SOURCE__
  return wave::lane() & warpSize;
#else
  return 0;
#endif
}

__GANTRY_INLINE LaneMask own_warps_part(LaneMask of_wave) {
  return of_wave >> start_of_warp() & ~LaneMask{0} >> (64 - warpSize);
}

__GANTRY_INLINE unsigned lane() {
  return wave::lane() - start_of_warp();
}

__GANTRY_INLINE LaneMask active_lanes() {
  return own_warps_part(wave::active_lanes());
}

__GANTRY_INLINE unsigned read_lane(LaneMask lanes, unsigned value, unsigned source) {
  return wave::read_lane(lanes, value, start_of_warp() + source);
}

// Lanes run in lockstep, so those that take part are those that are active.
__GANTRY_INLINE LaneMask ballot(LaneMask lanes, bool vote) {
  return own_warps_part(wave::ballot_of_active_lanes(vote)) & lanes;
}

__GANTRY_INLINE void sync_lanes(LaneMask /*lanes*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__GANTRY_INLINE unsigned long long cycles() {
  return __builtin_readcyclecounter();
}

__GANTRY_INLINE unsigned long long steady_ticks() {
  return __builtin_readsteadycounter();
}

}  // namespace gantry::language

__GANTRY_INLINE void __syncthreads() {
  gantry::language::block_barrier();
}
