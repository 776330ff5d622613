// min and max, operations on bits, and conversions.
#pragma once

#define __GANTRY_MIN_MAX(Result, A, B)                                                \
  __host__ __GANTRY_INLINE Result min(A a, B b) {                                     \
    return __builtin_elementwise_min(static_cast<Result>(a), static_cast<Result>(b)); \
  }                                                                                   \
  __host__ __GANTRY_INLINE Result max(A a, B b) {                                     \
    return __builtin_elementwise_max(static_cast<Result>(a), static_cast<Result>(b)); \
  }

// A mixed pair has the type of the first.
#define __GANTRY_MIN_MAX_PAIR(A, B) \
  __GANTRY_MIN_MAX(A, A, A)         \
  __GANTRY_MIN_MAX(A, A, B)         \
  __GANTRY_MIN_MAX(A, B, A)         \
  __GANTRY_MIN_MAX(B, B, B)

__GANTRY_MIN_MAX_PAIR(unsigned, int)
__GANTRY_MIN_MAX_PAIR(unsigned long, long)
__GANTRY_MIN_MAX_PAIR(unsigned long long, long long)
__GANTRY_MIN_MAX_PAIR(double, float)

// `static`, so that one of the C library's names is an overload of the library's own.
#define __GANTRY_FUNCTION(Result, name, parameters, ...) \
  static __GANTRY_INLINE Result name parameters {        \
    return __VA_ARGS__;                                  \
  }

__GANTRY_FUNCTION(int, abs, (int x), __builtin_elementwise_abs(x))
__GANTRY_FUNCTION(long, labs, (long x), __builtin_elementwise_abs(x))
__GANTRY_FUNCTION(long long, llabs, (long long x), __builtin_elementwise_abs(x))

__GANTRY_FUNCTION(int, __popc, (unsigned x), __builtin_popcount(x))
__GANTRY_FUNCTION(int, __popcll, (unsigned long long x), __builtin_popcountll(x))
__GANTRY_FUNCTION(int, __clz, (unsigned x), __builtin_clzg(x, 32))
__GANTRY_FUNCTION(int, __clzll, (unsigned long long x), __builtin_clzg(x, 64))
__GANTRY_FUNCTION(int, __ffs, (int x), __builtin_ffs(x))
__GANTRY_FUNCTION(int, __ffsll, (long long x), __builtin_ffsll(x))
__GANTRY_FUNCTION(unsigned, __brev, (unsigned x), __builtin_bitreverse32(x))
__GANTRY_FUNCTION(unsigned long long, __brevll, (unsigned long long x), __builtin_bitreverse64(x))
__GANTRY_FUNCTION(int, __mulhi, (int a, int b), static_cast<long>(a) * b >> 32)
__GANTRY_FUNCTION(unsigned, __umulhi, (unsigned a, unsigned b), static_cast<size_t>(a) * b >> 32)
__GANTRY_FUNCTION(unsigned long long, __umul64hi, (unsigned long long a, unsigned long long b),
                  static_cast<unsigned __int128>(a) * b >> 64)

__GANTRY_FUNCTION(int, __float_as_int, (float x), __builtin_bit_cast(int, x))
__GANTRY_FUNCTION(unsigned, __float_as_uint, (float x), __builtin_bit_cast(unsigned, x))
__GANTRY_FUNCTION(float, __int_as_float, (int x), __builtin_bit_cast(float, x))
__GANTRY_FUNCTION(float, __uint_as_float, (unsigned x), __builtin_bit_cast(float, x))
__GANTRY_FUNCTION(long long, __double_as_longlong, (double x), __builtin_bit_cast(long long, x))
__GANTRY_FUNCTION(double, __longlong_as_double, (long long x), __builtin_bit_cast(double, x))

__GANTRY_FUNCTION(void, __trap, (), __builtin_trap())

template <class T>
__GANTRY_INLINE T __ldg(const T* address) {
  return *address;
}
