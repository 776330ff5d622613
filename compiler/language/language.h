// The kernel language, which both preludes include.
//
// It includes no header of the system's. That keeps a small compilation fast, and leaves a source
// free to define int64_t or std::complex itself, as those written for NVRTC do. It is valid from
// C++11 on.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __grid_constant__
#define __syncthreads __gantry_block_barrier

#define __GANTRY_INLINE __device__ inline __attribute__((always_inline, nodebug))

// For one of the C library's names. It is `static`, so that it overloads the library's own.
#define __GANTRY_FUNCTION(Result, name, parameters, ...) \
  static __GANTRY_INLINE Result name parameters {        \
    return __VA_ARGS__;                                  \
  }

#define __GANTRY_INTRINSIC(Result, name, parameters, ...)       \
  __GANTRY_REPLACEABLE __GANTRY_INLINE Result name parameters { \
    return __VA_ARGS__;                                         \
  }

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#define NULL __null

#include "compatibility/hip/hip_vector_types.h"

// Each target defines warpSize, __launch_bounds__, __assert_fail, __syncthreads and, in
// gantry::language, the coordinates of a thread, the operations of a warp and two clocks.
#if defined(__GANTRY_NVPTX__)
#include "targets/nvptx.h"
#elif defined(__GANTRY_AMDGPU__)
#include "targets/amdgpu.h"
#elif defined(__GANTRY_SPIRV__)
#include "targets/spirv.h"
#elif defined(__GANTRY_CPU__)
#include "targets/cpu.h"
#else
#include "targets/host_pass.h"
#endif

#include "atomics.h"
#include "cache_hints.h"
#include "intrinsics.h"
#include "maths.h"
#include "packed_integers.h"
#include "rounding.h"
#include "special_functions.h"
#include "threads.h"
#include "warps.h"

extern "C" {
__device__ int printf(const char* format, ...) __attribute__((format(printf, 1, 2)));
__device__ void* malloc(size_t bytes) noexcept;
__device__ void free(void* block) noexcept;
}

static __GANTRY_INLINE void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

static __GANTRY_INLINE void* memset(void* to, int value, size_t bytes) {
  return __builtin_memset(to, value, bytes);
}

__GANTRY_INTRINSIC(void, __trap, (), __builtin_trap())

__GANTRY_REPLACEABLE __GANTRY_INLINE __attribute__((noreturn)) void abort() {
  __builtin_trap();
}

__GANTRY_INTRINSIC(long, clock, (), gantry::language::cycles())
__GANTRY_INTRINSIC(long long, clock64, (), gantry::language::cycles())
__GANTRY_INTRINSIC(long long, wall_clock64, (), gantry::language::steady_ticks())
