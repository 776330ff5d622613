// The primitives for NVIDIA GPUs. The driver supplies malloc and the report of an assertion. From
// sm_70 on, printf comes from the device runtime.
#pragma once

constexpr int warpSize = 32;

#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

extern "C" __device__ void __assertfail(const char* condition, const char* file, unsigned line,
                                        const char* function, size_t letter_bytes);

extern "C" __GANTRY_INLINE __attribute__((noreturn)) void __assert_fail(
    const char* condition, const char* file, unsigned line, const char* function) noexcept {
  __assertfail(condition, file, line, function, sizeof(char));
  __builtin_trap();
}

__GANTRY_INLINE void __syncthreads() {
  __nvvm_bar_sync(0);
}

namespace gantry::language {

using LaneMask = unsigned;

#include "device/arch/nvptx_common.h"

__GANTRY_INLINE unsigned lane() {
  return __nvvm_read_ptx_sreg_laneid();
}

__GANTRY_INLINE unsigned read_lane(LaneMask lanes, unsigned value, unsigned source) {
  return __nvvm_shfl_sync_idx_i32(lanes, value, source, warpSize - 1);
}

__GANTRY_INLINE unsigned long long cycles() {
  return __nvvm_read_ptx_sreg_clock64();
}

__GANTRY_INLINE unsigned long long steady_ticks() {
  return __builtin_readsteadycounter();
}

}  // namespace gantry::language

// Inline PTX takes addresses in shared memory in this form.
__GANTRY_INTRINSIC(size_t, __cvta_generic_to_shared, (const void* address),
                   reinterpret_cast<size_t>((const __attribute__((address_space(3))) void*)address))
