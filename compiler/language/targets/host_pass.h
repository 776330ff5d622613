// The primitives for the host's pass, which parses kernels and emits none, so that declarations are
// enough.
#pragma once

#define __GANTRY_HOST_PASS 1

// Each device has its own, so a template or a layout that depended on it would differ between the
// host and the device. Since it is no constant here, such a source does not compile.
extern const __device__ int warpSize;

#define __launch_bounds__(...)

extern "C" __device__
    __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file,
                                                 unsigned line, const char* function) noexcept;

__device__ void __syncthreads();

namespace gantry::language {

using LaneMask = unsigned long long;

__device__ unsigned thread_in_block(int axis);
__device__ unsigned block_threads(int axis);
__device__ unsigned block_in_grid(int axis);
__device__ unsigned grid_blocks(int axis);
__device__ unsigned lane();
__device__ LaneMask active_lanes();
__device__ void sync_lanes(LaneMask lanes);
__device__ LaneMask ballot(LaneMask lanes, bool vote);
__device__ unsigned read_lane(LaneMask lanes, unsigned value, unsigned source);
__device__ unsigned long long cycles();
__device__ unsigned long long steady_ticks();

}  // namespace gantry::language

__GANTRY_REPLACEABLE __device__ size_t __cvta_generic_to_shared(const void* address);
