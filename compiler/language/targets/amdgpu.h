// The primitives for AMD GPUs. The device runtime supplies printf, malloc and __assert_fail, and is
// linked only into a module that calls one of them.
#pragma once

#if defined(__GFX8__) || defined(__GFX9__)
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

#include "device/arch/amdgpu_common.h"

// Lanes run in lockstep, so those that take part are those that are active.
__GANTRY_INLINE LaneMask ballot(LaneMask lanes, bool vote) {
  return ballot_of_active_lanes(vote) & lanes;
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
