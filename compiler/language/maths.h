// C's maths library, with C++'s overloads. A source may include <cmath> as well.
#pragma once

// NVIDIA and AMD have libraries of their own. These functions then take the linker's names of C's,
// since that is what the built-ins inside <cmath> call. Elsewhere they call those names in turn.
#if defined(__GANTRY_NVPTX__)
#define __GANTRY_VENDOR_double(name) __nv_##name
#define __GANTRY_VENDOR_float(name) __nv_##name##f
#elif defined(__GANTRY_AMDGPU__)
#define __GANTRY_VENDOR_double(name) __ocml_##name##_f64
#define __GANTRY_VENDOR_float(name) __ocml_##name##_f32
#endif

#ifdef __GANTRY_VENDOR_double
#define __GANTRY_LIBM extern "C" __GANTRY_INLINE
#define __GANTRY_IMPORT(T, Result, name, suffix, parameters, arguments)                     \
  extern "C" __device__ __attribute__((const)) Result __GANTRY_VENDOR_##T(name) parameters; \
  __GANTRY_LIBM Result name##suffix parameters {                                            \
    return __GANTRY_VENDOR_##T(name) arguments;                                             \
  }
#else
#define __GANTRY_LIBM static __GANTRY_INLINE
#define __GANTRY_IMPORT(T, Result, name, suffix, parameters, arguments) \
  __GANTRY_LIBM Result name##suffix parameters {                        \
    return __builtin_##name##suffix arguments;                          \
  }
#endif

// The overloads are templates, so that those of <cmath> win where both are in sight.
#define __GANTRY_IF(condition, Result) __GANTRY_INLINE gantry::language::If<condition, Result>
#define __GANTRY_FLOAT_OVERLOAD(Result, name, parameters, arguments) \
  template <class T>                                                 \
  __GANTRY_IF(__is_same(T, float), Result)                           \
  name parameters {                                                  \
    return name##f arguments;                                        \
  }

#define __GANTRY_UNARY(name)                               \
  __GANTRY_IMPORT(double, double, name, , (double x), (x)) \
  __GANTRY_IMPORT(float, float, name, f, (float x), (x))   \
  __GANTRY_FLOAT_OVERLOAD(T, name, (T x), (x))

// Fast maths puts NVIDIA's rough versions in the place of these, as nvcc does.
#if defined(__GANTRY_NVPTX__) && defined(__CLANG_GPU_APPROX_TRANSCENDENTALS__)
#define __GANTRY_VENDOR_rough(name) __nv_fast_##name##f
#define __GANTRY_ELEMENTARY(name)                          \
  __GANTRY_IMPORT(double, double, name, , (double x), (x)) \
  __GANTRY_IMPORT(rough, float, name, f, (float x), (x))   \
  __GANTRY_FLOAT_OVERLOAD(T, name, (T x), (x))
#else
#define __GANTRY_ELEMENTARY __GANTRY_UNARY
#endif

#define __GANTRY_BINARY(name)                                           \
  __GANTRY_IMPORT(double, double, name, , (double x, double y), (x, y)) \
  __GANTRY_IMPORT(float, float, name, f, (float x, float y), (x, y))    \
  __GANTRY_FLOAT_OVERLOAD(T, name, (T x, T y), (x, y))

__GANTRY_UNARY(acos)
__GANTRY_UNARY(acosh)
__GANTRY_UNARY(asin)
__GANTRY_UNARY(asinh)
__GANTRY_UNARY(atan)
__GANTRY_UNARY(atanh)
__GANTRY_UNARY(cbrt)
__GANTRY_UNARY(cosh)
__GANTRY_UNARY(erf)
__GANTRY_UNARY(erfc)
__GANTRY_UNARY(exp2)
__GANTRY_UNARY(expm1)
__GANTRY_UNARY(lgamma)
__GANTRY_UNARY(log1p)
__GANTRY_UNARY(logb)
__GANTRY_UNARY(sinh)
__GANTRY_UNARY(tanh)
__GANTRY_UNARY(tgamma)

__GANTRY_ELEMENTARY(cos)
__GANTRY_ELEMENTARY(exp)
__GANTRY_ELEMENTARY(exp10)
__GANTRY_ELEMENTARY(log)
__GANTRY_ELEMENTARY(log10)
__GANTRY_ELEMENTARY(log2)
__GANTRY_ELEMENTARY(sin)
__GANTRY_ELEMENTARY(tan)

__GANTRY_BINARY(atan2)
__GANTRY_BINARY(fdim)
__GANTRY_BINARY(fmod)
__GANTRY_BINARY(hypot)
__GANTRY_BINARY(nextafter)
__GANTRY_BINARY(pow)
__GANTRY_BINARY(remainder)

__GANTRY_IMPORT(double, int, ilogb, , (double x), (x))
__GANTRY_IMPORT(float, int, ilogb, f, (float x), (x))
__GANTRY_IMPORT(double, double, ldexp, , (double x, int n), (x, n))
__GANTRY_IMPORT(float, float, ldexp, f, (float x, int n), (x, n))

// These are instructions, or a few of them, on every target.
#define __GANTRY_DEFINE(Result, name, parameters, ...) \
  __GANTRY_LIBM Result name parameters {               \
    return __VA_ARGS__;                                \
  }

#define __GANTRY_PRECISION(T, f)                                                  \
  __GANTRY_FUNCTION(T, ceil##f, (T x), __builtin_ceil##f(x))                      \
  __GANTRY_FUNCTION(T, copysign##f, (T x, T y), __builtin_copysign##f(x, y))      \
  __GANTRY_FUNCTION(T, fabs##f, (T x), __builtin_fabs##f(x))                      \
  __GANTRY_FUNCTION(T, floor##f, (T x), __builtin_floor##f(x))                    \
  __GANTRY_FUNCTION(T, fmax##f, (T x, T y), __builtin_fmax##f(x, y))              \
  __GANTRY_FUNCTION(T, fmin##f, (T x, T y), __builtin_fmin##f(x, y))              \
  __GANTRY_FUNCTION(T, nearbyint##f, (T x), __builtin_rint##f(x))                 \
  __GANTRY_FUNCTION(T, rint##f, (T x), __builtin_rint##f(x))                      \
  __GANTRY_FUNCTION(T, round##f, (T x), __builtin_round##f(x))                    \
  __GANTRY_FUNCTION(T, trunc##f, (T x), __builtin_trunc##f(x))                    \
  __GANTRY_DEFINE(T, fma##f, (T x, T y, T z), __builtin_elementwise_fma(x, y, z)) \
  __GANTRY_DEFINE(T, sqrt##f, (T x), __builtin_elementwise_sqrt(x))               \
  __GANTRY_DEFINE(T, scalbn##f, (T x, int n), ldexp##f(x, n))                     \
  __GANTRY_DEFINE(long, lrint##f, (T x), rint##f(x))                              \
  __GANTRY_DEFINE(long, lround##f, (T x), round##f(x))                            \
  __GANTRY_DEFINE(long long, llrint##f, (T x), rint##f(x))                        \
  __GANTRY_DEFINE(long long, llround##f, (T x), round##f(x))                      \
  __GANTRY_FUNCTION(T, nan##f, (const char*), __builtin_nan##f(""))               \
  __GANTRY_LIBM T frexp##f(T x, int* exponent) {                                  \
    *exponent = x != 0 && __builtin_isfinite(x) ? ilogb##f(x) + 1 : 0;            \
    return ldexp##f(x, -*exponent);                                               \
  }                                                                               \
  __GANTRY_LIBM T modf##f(T x, T* whole) {                                        \
    *whole = trunc##f(x);                                                         \
    return copysign##f(x == *whole ? 0 : x - *whole, x);                          \
  }

__GANTRY_PRECISION(double, )
__GANTRY_PRECISION(float, f)

__GANTRY_FLOAT_OVERLOAD(T, ceil, (T x), (x))
__GANTRY_FLOAT_OVERLOAD(T, copysign, (T x, T y), (x, y))
__GANTRY_FLOAT_OVERLOAD(T, fabs, (T x), (x))
__GANTRY_FLOAT_OVERLOAD(T, floor, (T x), (x))
__GANTRY_FLOAT_OVERLOAD(T, fma, (T x, T y, T z), (x, y, z))
__GANTRY_FLOAT_OVERLOAD(T, fmax, (T x, T y), (x, y))
__GANTRY_FLOAT_OVERLOAD(T, fmin, (T x, T y), (x, y))
__GANTRY_FLOAT_OVERLOAD(T, frexp, (T x, int* exponent), (x, exponent))
__GANTRY_FLOAT_OVERLOAD(T, ldexp, (T x, int n), (x, n))
__GANTRY_FLOAT_OVERLOAD(T, modf, (T x, T* whole), (x, whole))
__GANTRY_FLOAT_OVERLOAD(T, nearbyint, (T x), (x))
__GANTRY_FLOAT_OVERLOAD(T, rint, (T x), (x))
__GANTRY_FLOAT_OVERLOAD(T, round, (T x), (x))
__GANTRY_FLOAT_OVERLOAD(T, scalbn, (T x, int n), (x, n))
__GANTRY_FLOAT_OVERLOAD(T, sqrt, (T x), (x))
__GANTRY_FLOAT_OVERLOAD(T, trunc, (T x), (x))

template <class T>
__GANTRY_IF(__is_floating_point(T) || (__is_signed(T) && sizeof(T) > sizeof(int)), T)
abs(T x) {
  return __builtin_elementwise_abs(x);
}

#define __GANTRY_CLASSIFY(name)             \
  template <class T>                        \
  __GANTRY_IF(__is_floating_point(T), bool) \
  name(T x) {                               \
    return __builtin_##name(x);             \
  }

__GANTRY_CLASSIFY(isfinite)
__GANTRY_CLASSIFY(isinf)
__GANTRY_CLASSIFY(isnan)
__GANTRY_CLASSIFY(signbit)

// Quick and rough on NVIDIA GPUs. Elsewhere they are the ordinary ones.
#ifdef __GANTRY_NVPTX__
#define __GANTRY_ROUGH(name, parameters, arguments)                               \
  extern "C" __device__ __attribute__((const)) float __nv_fast_##name parameters; \
  __GANTRY_INTRINSIC(float, __##name, parameters, __nv_fast_##name arguments)
#else
#define __GANTRY_ROUGH(name, parameters, arguments) \
  __GANTRY_INTRINSIC(float, __##name, parameters, name arguments)
#endif

__GANTRY_INTRINSIC(float, fdividef, (float x, float y), x / y)

__GANTRY_ROUGH(cosf, (float x), (x))
__GANTRY_ROUGH(exp10f, (float x), (x))
__GANTRY_ROUGH(expf, (float x), (x))
__GANTRY_ROUGH(fdividef, (float x, float y), (x, y))
__GANTRY_ROUGH(log10f, (float x), (x))
__GANTRY_ROUGH(log2f, (float x), (x))
__GANTRY_ROUGH(logf, (float x), (x))
__GANTRY_ROUGH(powf, (float x, float y), (x, y))
__GANTRY_ROUGH(sinf, (float x), (x))
__GANTRY_ROUGH(tanf, (float x), (x))

__GANTRY_REPLACEABLE __GANTRY_INLINE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}

#ifdef __GANTRY_NVPTX__
__GANTRY_INTRINSIC(float, __saturatef, (float x), __nvvm_saturate_f(x))
#else
__GANTRY_INTRINSIC(float, __saturatef, (float x), fminf(fmaxf(x, 0), 1))
#endif
