// The maths that CUDA and HIP have beyond C's.
#pragma once

namespace gantry::language {

template <class T>
__GANTRY_INLINE T sine_of_half_turns(T x, int quarters_ahead) {
  // Both steps of the reduction are exact.
  const T within_turn = fmod(x, T(2));
  const T quarters = rint(2 * within_turn);
  const T angle = (within_turn - quarters / 2) * T(3.14159265358979323846);
  const int quadrant =
      (__builtin_isnan(quarters) ? 0 : static_cast<int>(quarters)) + quarters_ahead;
  const T magnitude = (quadrant & 1) != 0 ? cos(angle) : sin(angle);
  if (magnitude == 0) {
    return quarters_ahead == 0 ? copysign(T(0), x) : 0;
  }
  return (quadrant & 2) != 0 ? -magnitude : magnitude;
}

// exp(x * x) * erfc(x), which stays in range long after its factors have left it.
template <class T>
__GANTRY_INLINE T scaled_erfc(T x) {
  if (x < 8) {
    const T square = x * x;
    return __builtin_isinf(square) ? square : exp(square) * erfc(x) * (1 + fma(x, x, -square));
  }
  // Laplace's continued fraction.
  T denominator = x;
  for (int term = 16; term > 0; --term) {
    denominator = x + T(0.5) * term / denominator;
  }
  return T(0.56418958354775628695) / denominator;
}

// The x >= 0 with erf(x) = `area` and erfc(x) = `tail`. The smaller of the two must be exact.
template <class T>
__GANTRY_INLINE T invert_erf(T area, T tail) {
  constexpr T kHalfRootPi = 0.88622692545275801365;
  if (!(tail > 0)) {
    return tail == 0 ? __builtin_inff() : __builtin_nanf("");
  }
  // Newton's method, which in the tail works on logarithms. Either function is then concave.
  const bool is_central = area < tail;
  T x = is_central ? kHalfRootPi * area : sqrt(-log(tail));
  for (int step = 0; step < 6; ++step) {
    if (is_central) {
      x -= (erf(x) - area) * kHalfRootPi * exp(x * x);
    } else {
      const T scaled = scaled_erfc(x);
      x += (x < 2 ? log(erfc(x) / tail) : fma(-x, x, -log(tail)) + log(scaled)) * kHalfRootPi *
           scaled;
    }
  }
  return x;
}

template <class T>
__GANTRY_INLINE T inverse_erf(T y) {
  return copysign(invert_erf(fabs(y), 1 - fabs(y)), y);
}

template <class T>
__GANTRY_INLINE T inverse_erfc(T y) {
  return y <= 1 ? invert_erf(1 - y, y) : -invert_erf(y - 1, 2 - y);
}

}  // namespace gantry::language

// Each has NVIDIA's name, AMD's, and a formula for the targets that have no library of their own.
#if defined(__GANTRY_NVPTX__)
#define __GANTRY_SPECIAL_AS(Floating, f, name, amd_name, parameters, arguments, ...)     \
  extern "C" __device__ __attribute__((const)) Floating __GANTRY_VENDOR_##Floating(name) \
      parameters(Floating);                                                              \
  __GANTRY_INTRINSIC(Floating, name##f, parameters(Floating),                            \
                     __GANTRY_VENDOR_##Floating(name) arguments)
#elif defined(__GANTRY_AMDGPU__)
#define __GANTRY_SPECIAL_AS(Floating, f, name, amd_name, parameters, arguments, ...)         \
  extern "C" __device__ __attribute__((const)) Floating __GANTRY_VENDOR_##Floating(amd_name) \
      parameters(Floating);                                                                  \
  __GANTRY_INTRINSIC(Floating, name##f, parameters(Floating),                                \
                     __GANTRY_VENDOR_##Floating(amd_name) arguments)
#else
#define __GANTRY_SPECIAL_AS(Floating, f, name, amd_name, parameters, arguments, ...) \
  __GANTRY_REPLACEABLE __GANTRY_INLINE Floating name##f parameters(Floating) {       \
    using T = Floating;                                                              \
    return static_cast<T>(__VA_ARGS__);                                              \
  }
#endif

#define __GANTRY_SPECIAL(name, amd_name, count, ...)                                          \
  __GANTRY_SPECIAL_AS(double, , name, amd_name, __GANTRY_TAKE_##count, __GANTRY_PASS_##count, \
                      __VA_ARGS__)                                                            \
  __GANTRY_SPECIAL_AS(float, f, name, amd_name, __GANTRY_TAKE_##count, __GANTRY_PASS_##count, \
                      __VA_ARGS__)                                                            \
  __GANTRY_FLOAT_OVERLOAD(T, name, __GANTRY_TAKE_##count(T), __GANTRY_PASS_##count)

#define __GANTRY_TAKE_1(T) (T x)
#define __GANTRY_TAKE_2(T) (T x, T y)
#define __GANTRY_TAKE_3(T) (T x, T y, T z)
#define __GANTRY_TAKE_4(T) (T x, T y, T z, T w)
#define __GANTRY_PASS_1 (x)
#define __GANTRY_PASS_2 (x, y)
#define __GANTRY_PASS_3 (x, y, z)
#define __GANTRY_PASS_4 (x, y, z, w)

__GANTRY_SPECIAL(rcbrt, rcbrt, 1, 1 / cbrt(x))
__GANTRY_SPECIAL(sinpi, sinpi, 1, gantry::language::sine_of_half_turns(x, 0))
__GANTRY_SPECIAL(cospi, cospi, 1, gantry::language::sine_of_half_turns(x, 1))
__GANTRY_SPECIAL(erfcx, erfcx, 1, gantry::language::scaled_erfc(x))
__GANTRY_SPECIAL(erfinv, erfinv, 1, gantry::language::inverse_erf(x))
__GANTRY_SPECIAL(erfcinv, erfcinv, 1, gantry::language::inverse_erfc(x))
__GANTRY_SPECIAL(normcdf, ncdf, 1, erfc(x* T(-0.70710678118654752440)) / 2)
__GANTRY_SPECIAL(normcdfinv, ncdfinv, 1, T(-1.41421356237309504880) * erfcinv(2 * x))
__GANTRY_SPECIAL(rhypot, rhypot, 2, 1 / hypot(x, y))
__GANTRY_SPECIAL(norm3d, len3, 3, hypot(hypot(x, y), z))
__GANTRY_SPECIAL(rnorm3d, rlen3, 3, 1 / norm3d(x, y, z))
__GANTRY_SPECIAL(norm4d, len4, 4, hypot(hypot(x, y), hypot(z, w)))
__GANTRY_SPECIAL(rnorm4d, rlen4, 4, 1 / norm4d(x, y, z, w))

// AMD has no need of its library for this, which may not be installed.
#ifdef __GANTRY_NVPTX__
__GANTRY_SPECIAL(rsqrt, rsqrt, 1, )
#else
__GANTRY_INTRINSIC(double, rsqrt, (double x), 1 / sqrt(x))
__GANTRY_INTRINSIC(float, rsqrtf, (float x), 1 / sqrtf(x))
__GANTRY_FLOAT_OVERLOAD(T, rsqrt, (T x), (x))
#endif

// NVIDIA's library reduces the argument once for both results.
#if defined(__GANTRY_NVPTX__) && !defined(__CLANG_GPU_APPROX_TRANSCENDENTALS__)
#define __GANTRY_BOTH_AS(T, f, suffix)                                        \
  extern "C" __device__ void __nv_sincos##suffix##f(T x, T* sine, T* cosine); \
  __GANTRY_INTRINSIC(void, sincos##suffix##f, (T x, T * sine, T * cosine),    \
                     __nv_sincos##suffix##f(x, sine, cosine))
#else
#define __GANTRY_BOTH_AS(T, f, suffix)                                                   \
  __GANTRY_REPLACEABLE __GANTRY_INLINE void sincos##suffix##f(T x, T* sine, T* cosine) { \
    *sine = sin##suffix##f(x);                                                           \
    *cosine = cos##suffix##f(x);                                                         \
  }
#endif

#define __GANTRY_BOTH(suffix)        \
  __GANTRY_BOTH_AS(double, , suffix) \
  __GANTRY_BOTH_AS(float, f, suffix) \
  __GANTRY_FLOAT_OVERLOAD(void, sincos##suffix, (T x, T * sine, T * cosine), (x, sine, cosine))

__GANTRY_BOTH()
__GANTRY_BOTH(pi)
