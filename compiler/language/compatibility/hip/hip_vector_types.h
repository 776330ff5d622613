// float4, int2, dim3 and their kin, with CUDA's sizes and alignments. This is valid C, and needs no
// prelude.
#pragma once

#include "../../host_and_device.h"

#ifdef __cplusplus
#define __GANTRY_MAKE(Vector, parameters, ...)                     \
  __GANTRY_HOST_DEVICE constexpr Vector make_##Vector parameters { \
    return {__VA_ARGS__};                                          \
  }
#else
#define __GANTRY_MAKE(Vector, parameters, ...)           \
  __GANTRY_HOST_DEVICE Vector make_##Vector parameters { \
    const Vector vector = {__VA_ARGS__};                 \
    return vector;                                       \
  }
#endif

#define __GANTRY_VECTOR(Vector, T, alignment, ...)                \
  typedef struct __attribute__((__aligned__(alignment))) Vector { \
    T __VA_ARGS__;                                                \
  } Vector;

#define __GANTRY_VECTORS(name, T)                                             \
  __GANTRY_VECTOR(name##1, T, sizeof(T), x)                                   \
  __GANTRY_VECTOR(name##2, T, 2 * sizeof(T), x, y)                            \
  __GANTRY_VECTOR(name##3, T, sizeof(T), x, y, z)                             \
  __GANTRY_VECTOR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16, x, y, z, w) \
  __GANTRY_MAKE(name##1, (T x), x)                                            \
  __GANTRY_MAKE(name##2, (T x, T y), x, y)                                    \
  __GANTRY_MAKE(name##3, (T x, T y, T z), x, y, z)                            \
  __GANTRY_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

#define __GANTRY_FOR_EACH_ELEMENT(apply)                                                    \
  apply(char, signed char) apply(uchar, unsigned char) apply(short, short)                  \
      apply(ushort, unsigned short) apply(int, int) apply(uint, unsigned) apply(long, long) \
          apply(ulong, unsigned long) apply(longlong, long long)                            \
              apply(ulonglong, unsigned long long) apply(float, float) apply(double, double)

__GANTRY_FOR_EACH_ELEMENT(__GANTRY_VECTORS)

typedef struct dim3 {
  unsigned x, y, z;

#ifdef __cplusplus
  constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
  constexpr dim3(uint3 __other) : x(__other.x), y(__other.y), z(__other.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;

#ifdef __cplusplus
#include "../../vector_operators.h"
#endif
