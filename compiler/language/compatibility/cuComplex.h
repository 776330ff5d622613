// CUDA's complex numbers, which are pairs with functions for operators.
#pragma once

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

// The quotient is scaled first, so that the divisor's squared length stays in range.
#define __GANTRY_COMPLEX(C, T, f)                                          \
  __host__ __GANTRY_INLINE C make_##C(T __real_part, T __imaginary_part) { \
    return {__real_part, __imaginary_part};                                \
  }                                                                        \
  __host__ __GANTRY_INLINE T cuCreal##f(C __z) {                           \
    return __z.x;                                                          \
  }                                                                        \
  __host__ __GANTRY_INLINE T cuCimag##f(C __z) {                           \
    return __z.y;                                                          \
  }                                                                        \
  __host__ __GANTRY_INLINE C cuConj##f(C __z) {                            \
    return {__z.x, -__z.y};                                                \
  }                                                                        \
  __host__ __GANTRY_INLINE C cuCadd##f(C __a, C __b) {                     \
    return {__a.x + __b.x, __a.y + __b.y};                                 \
  }                                                                        \
  __host__ __GANTRY_INLINE C cuCsub##f(C __a, C __b) {                     \
    return {__a.x - __b.x, __a.y - __b.y};                                 \
  }                                                                        \
  __host__ __GANTRY_INLINE C cuCmul##f(C __a, C __b) {                     \
    return {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x}; \
  }                                                                        \
  __host__ __GANTRY_INLINE C cuCfma##f(C __a, C __b, C __c) {              \
    return cuCadd##f(cuCmul##f(__a, __b), __c);                            \
  }                                                                        \
  __GANTRY_INLINE T cuCabs##f(C __z) {                                     \
    return hypot##f(__z.x, __z.y);                                         \
  }                                                                        \
  __GANTRY_INLINE C cuCdiv##f(C __a, C __b) {                              \
    const T __scale = fabs##f(__b.x) + fabs##f(__b.y);                     \
    const C __unit = {__b.x / __scale, -__b.y / __scale};                  \
    const C __top = cuCmul##f({__a.x / __scale, __a.y / __scale}, __unit); \
    const T __bottom = __unit.x * __unit.x + __unit.y * __unit.y;          \
    return {__top.x / __bottom, __top.y / __bottom};                       \
  }

__GANTRY_COMPLEX(cuFloatComplex, float, f)
__GANTRY_COMPLEX(cuDoubleComplex, double, )

#define make_cuComplex make_cuFloatComplex
