// Bessel functions, on the targets that have a library with them.
#pragma once

#ifdef __GANTRY_VENDOR_double
#define __GANTRY_BESSEL(name, amd_name) __GANTRY_SPECIAL(name, amd_name, 1, )
#else
// The CPU calls C's library, and the host's pass calls nothing.
#define __GANTRY_BESSEL(name, amd_name)                       \
  __device__ double __gantry_##name(double x) __asm__(#name); \
  __GANTRY_SPECIAL(name, amd_name, 1, __gantry_##name(x))
#endif

#ifndef __GANTRY_SPIRV__
__GANTRY_BESSEL(j0, j0)
__GANTRY_BESSEL(j1, j1)
__GANTRY_BESSEL(y0, y0)
__GANTRY_BESSEL(y1, y1)
#endif

#if !defined(__GANTRY_SPIRV__) && !defined(__GANTRY_CPU__)
__GANTRY_BESSEL(cyl_bessel_i0, i0)
__GANTRY_BESSEL(cyl_bessel_i1, i1)
#endif

#ifdef __GANTRY_NVPTX__
#define __GANTRY_BESSEL_OF_ORDER(T, name)                              \
  __device__ T __gantry_##name(int order, T x) __asm__("__nv_" #name); \
  __GANTRY_INTRINSIC(T, name, (int order, T x), __gantry_##name(order, x))
#else
#define __GANTRY_BESSEL_OF_ORDER(T, name)                      \
  __device__ T __gantry_##name(int order, T x) __asm__(#name); \
  __GANTRY_INTRINSIC(T, name, (int order, T x), __gantry_##name(order, x))
#endif

#if !defined(__GANTRY_SPIRV__) && !defined(__GANTRY_AMDGPU__)
__GANTRY_BESSEL_OF_ORDER(double, jn)
__GANTRY_BESSEL_OF_ORDER(float, jnf)
__GANTRY_BESSEL_OF_ORDER(double, yn)
__GANTRY_BESSEL_OF_ORDER(float, ynf)
#endif
