// The complex numbers of CUDA and HIP, which are pairs with functions for operators.
#pragma once

#include "compatibility/hip/hip_vector_types.h"

// The quotient is scaled first, so that the divisor's squared length stays in range.
#define __GANTRY_COMPLEX(vendor, C, T, f)                                        \
  __GANTRY_HOST_DEVICE C make_##C(T __real_part, T __imaginary_part) {           \
    return {__real_part, __imaginary_part};                                      \
  }                                                                              \
  __GANTRY_HOST_DEVICE T vendor##Creal##f(C __z) {                               \
    return __z.x;                                                                \
  }                                                                              \
  __GANTRY_HOST_DEVICE T vendor##Cimag##f(C __z) {                               \
    return __z.y;                                                                \
  }                                                                              \
  __GANTRY_HOST_DEVICE C vendor##Conj##f(C __z) {                                \
    return {__z.x, -__z.y};                                                      \
  }                                                                              \
  __GANTRY_HOST_DEVICE C vendor##Cadd##f(C __a, C __b) {                         \
    return {__a.x + __b.x, __a.y + __b.y};                                       \
  }                                                                              \
  __GANTRY_HOST_DEVICE C vendor##Csub##f(C __a, C __b) {                         \
    return {__a.x - __b.x, __a.y - __b.y};                                       \
  }                                                                              \
  __GANTRY_HOST_DEVICE C vendor##Cmul##f(C __a, C __b) {                         \
    return {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x};       \
  }                                                                              \
  __GANTRY_HOST_DEVICE C vendor##Cfma##f(C __a, C __b, C __c) {                  \
    return vendor##Cadd##f(vendor##Cmul##f(__a, __b), __c);                      \
  }                                                                              \
  __GANTRY_HOST_DEVICE T vendor##Csqabs##f(C __z) {                              \
    return __z.x * __z.x + __z.y * __z.y;                                        \
  }                                                                              \
  __GANTRY_HOST_DEVICE T vendor##Cabs##f(C __z) {                                \
    return __builtin_hypot##f(__z.x, __z.y);                                     \
  }                                                                              \
  __GANTRY_HOST_DEVICE C vendor##Cdiv##f(C __a, C __b) {                         \
    const T __scale = __builtin_fabs##f(__b.x) + __builtin_fabs##f(__b.y);       \
    const C __unit = {__b.x / __scale, -__b.y / __scale};                        \
    const C __top = vendor##Cmul##f({__a.x / __scale, __a.y / __scale}, __unit); \
    const T __bottom = __unit.x * __unit.x + __unit.y * __unit.y;                \
    return {__top.x / __bottom, __top.y / __bottom};                             \
  }

#define __GANTRY_COMPLEX_TYPES(vendor)                                                            \
  typedef float2 vendor##FloatComplex;                                                            \
  typedef double2 vendor##DoubleComplex;                                                          \
  typedef float2 vendor##Complex;                                                                 \
  __GANTRY_COMPLEX(vendor, vendor##FloatComplex, float, f)                                        \
  __GANTRY_COMPLEX(vendor, vendor##DoubleComplex, double, )                                       \
  __GANTRY_HOST_DEVICE float2 make_##vendor##Complex(float __real_part, float __imaginary_part) { \
    return {__real_part, __imaginary_part};                                                       \
  }                                                                                               \
  __GANTRY_HOST_DEVICE double2 vendor##ComplexFloatToDouble(float2 __z) {                         \
    return {__z.x, __z.y};                                                                        \
  }                                                                                               \
  __GANTRY_HOST_DEVICE float2 vendor##ComplexDoubleToFloat(double2 __z) {                         \
    return make_float2(__z.x, __z.y);                                                             \
  }
