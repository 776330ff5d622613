// Conversions and arithmetic that name their rounding: to the nearest, to zero, up or down.
#pragma once

#include "directed_rounding.h"

#define __GANTRY_REINTERPRET(name, To, From) \
  __GANTRY_INTRINSIC(To, name, (From x), __builtin_bit_cast(To, x))

__GANTRY_REINTERPRET(__float_as_int, int, float)
__GANTRY_REINTERPRET(__float_as_uint, unsigned, float)
__GANTRY_REINTERPRET(__int_as_float, float, int)
__GANTRY_REINTERPRET(__uint_as_float, float, unsigned)
__GANTRY_REINTERPRET(__double_as_longlong, long long, double)
__GANTRY_REINTERPRET(__longlong_as_double, double, long long)

__GANTRY_INTRINSIC(int, __double2hiint, (double x), __double_as_longlong(x) >> 32)
__GANTRY_INTRINSIC(int, __double2loint, (double x), __double_as_longlong(x))
__GANTRY_INTRINSIC(double, __hiloint2double, (unsigned high, unsigned low),
                   __longlong_as_double(static_cast<unsigned long long>(high) << 32 | low))

// NVIDIA has an instruction for each of these, and its own names for the modes.
#define __GANTRY_FOR_EACH_MODE(apply, ...)                                         \
  apply(rn, rn, __VA_ARGS__) apply(rz, rz, __VA_ARGS__) apply(ru, rp, __VA_ARGS__) \
      apply(rd, rm, __VA_ARGS__)

#ifdef __GANTRY_NVPTX__
#define __GANTRY_CONVERSION(mode, ptx_mode, name, To, From, instruction, portable) \
  __GANTRY_INTRINSIC(To, name##_##mode, (From x), __nvvm_##instruction##_##ptx_mode(x))
#else
#define __GANTRY_CONVERSION(mode, ptx_mode, name, To, From, instruction, portable) \
  __GANTRY_INTRINSIC(To, name##_##mode, (From x),                                  \
                     gantry::language::portable<To>(x, gantry::language::Rounding::mode))
#endif

#define __GANTRY_CONVERSIONS(...) __GANTRY_FOR_EACH_MODE(__GANTRY_CONVERSION, __VA_ARGS__)

__GANTRY_CONVERSIONS(__float2int, int, float, f2i, to_integer)
__GANTRY_CONVERSIONS(__float2uint, unsigned, float, f2ui, to_integer)
__GANTRY_CONVERSIONS(__float2ll, long long, float, f2ll, to_integer)
__GANTRY_CONVERSIONS(__float2ull, unsigned long long, float, f2ull, to_integer)
__GANTRY_CONVERSIONS(__double2int, int, double, d2i, to_integer)
__GANTRY_CONVERSIONS(__double2uint, unsigned, double, d2ui, to_integer)
__GANTRY_CONVERSIONS(__double2ll, long long, double, d2ll, to_integer)
__GANTRY_CONVERSIONS(__double2ull, unsigned long long, double, d2ull, to_integer)
__GANTRY_CONVERSIONS(__int2float, float, int, i2f, to_real)
__GANTRY_CONVERSIONS(__uint2float, float, unsigned, ui2f, to_real)
__GANTRY_CONVERSIONS(__ll2float, float, long long, ll2f, to_real)
__GANTRY_CONVERSIONS(__ull2float, float, unsigned long long, ull2f, to_real)
__GANTRY_CONVERSIONS(__ll2double, double, long long, ll2d, to_real)
__GANTRY_CONVERSIONS(__ull2double, double, unsigned long long, ull2d, to_real)
__GANTRY_CONVERSIONS(__double2float, float, double, d2f, to_real)

__GANTRY_INTRINSIC(double, __int2double_rn, (int x), x)
__GANTRY_INTRINSIC(double, __uint2double_rn, (unsigned x), x)

// No operation here is fused with another, or made rough by an option. Only NVIDIA has the modes
// other than to the nearest. The host's pass declares whatever any device has.
#if defined(__GANTRY_NVPTX__) || defined(__GANTRY_HOST_PASS)
#ifdef __GANTRY_NVPTX__
#define __GANTRY_ROUNDED(T, name, parameters, instruction) \
  __GANTRY_INTRINSIC(T, name, parameters, instruction)
#else
#define __GANTRY_ROUNDED(T, name, parameters, instruction) \
  __GANTRY_REPLACEABLE __device__ T name parameters;
#endif

#define __GANTRY_ARITHMETIC(mode, ptx_mode, T, t, fma_name)                              \
  __GANTRY_ROUNDED(T, __##t##add_##mode, (T x, T y), __nvvm_add_##ptx_mode##_##t(x, y))  \
  __GANTRY_ROUNDED(T, __##t##sub_##mode, (T x, T y), __nvvm_add_##ptx_mode##_##t(x, -y)) \
  __GANTRY_ROUNDED(T, __##t##mul_##mode, (T x, T y), __nvvm_mul_##ptx_mode##_##t(x, y))  \
  __GANTRY_ROUNDED(T, __##t##div_##mode, (T x, T y), __nvvm_div_##ptx_mode##_##t(x, y))  \
  __GANTRY_ROUNDED(T, __##t##rcp_##mode, (T x), __nvvm_rcp_##ptx_mode##_##t(x))          \
  __GANTRY_ROUNDED(T, __##t##sqrt_##mode, (T x), __nvvm_sqrt_##ptx_mode##_##t(x))        \
  __GANTRY_ROUNDED(T, fma_name##_##mode, (T x, T y, T z), __nvvm_fma_##ptx_mode##_##t(x, y, z))

__GANTRY_FOR_EACH_MODE(__GANTRY_ARITHMETIC, float, f, __fmaf)
__GANTRY_FOR_EACH_MODE(__GANTRY_ARITHMETIC, double, d, __fma)
#else
#define __GANTRY_ROUNDED(T, name, parameters, ...)                                         \
  __GANTRY_REPLACEABLE __GANTRY_INLINE T name parameters {                                 \
    _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)") return __VA_ARGS__; \
  }

#define __GANTRY_ARITHMETIC(T, t, fma_name)                                 \
  __GANTRY_ROUNDED(T, __##t##add_rn, (T x, T y), x + y)                     \
  __GANTRY_ROUNDED(T, __##t##sub_rn, (T x, T y), x - y)                     \
  __GANTRY_ROUNDED(T, __##t##mul_rn, (T x, T y), x* y)                      \
  __GANTRY_ROUNDED(T, __##t##div_rn, (T x, T y), x / y)                     \
  __GANTRY_ROUNDED(T, __##t##rcp_rn, (T x), 1 / x)                          \
  __GANTRY_ROUNDED(T, __##t##sqrt_rn, (T x), __builtin_elementwise_sqrt(x)) \
  __GANTRY_ROUNDED(T, fma_name##_rn, (T x, T y, T z), __builtin_elementwise_fma(x, y, z))

__GANTRY_ARITHMETIC(float, f, __fmaf)
__GANTRY_ARITHMETIC(double, d, __fma)
#endif

__GANTRY_INTRINSIC(float, __fmaf_ieee_rn, (float x, float y, float z), __fmaf_rn(x, y, z))

#ifdef __GANTRY_NVPTX__
extern "C" __device__ __attribute__((const)) float __nv_frsqrt_rn(float x);
__GANTRY_INTRINSIC(float, __frsqrt_rn, (float x), __nv_frsqrt_rn(x))
#else
__GANTRY_INTRINSIC(float, __frsqrt_rn, (float x), __drcp_rn(__dsqrt_rn(x)))
#endif
