// min and max, and operations on integers and their bits.
#pragma once

#define __GANTRY_MIN_MAX(Result, A, B)                                                \
  __GANTRY_REPLACEABLE __GANTRY_HOST_DEVICE Result min(A a, B b) {                    \
    return __builtin_elementwise_min(static_cast<Result>(a), static_cast<Result>(b)); \
  }                                                                                   \
  __GANTRY_REPLACEABLE __GANTRY_HOST_DEVICE Result max(A a, B b) {                    \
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

#define __GANTRY_NAMED_MIN_MAX(prefix, T)                       \
  __GANTRY_INTRINSIC(T, prefix##min, (T a, T b), a < b ? a : b) \
  __GANTRY_INTRINSIC(T, prefix##max, (T a, T b), a < b ? b : a)

__GANTRY_NAMED_MIN_MAX(u, unsigned)
__GANTRY_NAMED_MIN_MAX(ll, long long)
__GANTRY_NAMED_MIN_MAX(ull, unsigned long long)

__GANTRY_FUNCTION(int, abs, (int x), __builtin_elementwise_abs(x))
__GANTRY_FUNCTION(long, labs, (long x), __builtin_elementwise_abs(x))
__GANTRY_FUNCTION(long long, llabs, (long long x), __builtin_elementwise_abs(x))

__GANTRY_INTRINSIC(int, __popc, (unsigned x), __builtin_popcount(x))
__GANTRY_INTRINSIC(int, __popcll, (unsigned long long x), __builtin_popcountll(x))
__GANTRY_INTRINSIC(int, __clz, (unsigned x), __builtin_clzg(x, 32))
__GANTRY_INTRINSIC(int, __clzll, (unsigned long long x), __builtin_clzg(x, 64))
__GANTRY_INTRINSIC(int, __ffs, (int x), __builtin_ffs(x))
__GANTRY_INTRINSIC(int, __ffsll, (long long x), __builtin_ffsll(x))
__GANTRY_INTRINSIC(unsigned, __brev, (unsigned x), __builtin_bitreverse32(x))
__GANTRY_INTRINSIC(unsigned long long, __brevll, (unsigned long long x), __builtin_bitreverse64(x))

__GANTRY_INTRINSIC(int, __mulhi, (int a, int b), static_cast<long>(a) * b >> 32)
__GANTRY_INTRINSIC(unsigned, __umulhi, (unsigned a, unsigned b), static_cast<size_t>(a) * b >> 32)
__GANTRY_INTRINSIC(long long, __mul64hi, (long long a, long long b),
                   static_cast<__int128>(a) * b >> 64)
__GANTRY_INTRINSIC(unsigned long long, __umul64hi, (unsigned long long a, unsigned long long b),
                   static_cast<unsigned __int128>(a) * b >> 64)
__GANTRY_INTRINSIC(unsigned, __umul24, (unsigned a, unsigned b), (a & 0xffffff) * (b & 0xffffff))
__GANTRY_INTRINSIC(int, __mul24, (unsigned a, unsigned b),
                   static_cast<unsigned>(static_cast<int>(a << 8) >> 8) *
                       (static_cast<int>(b << 8) >> 8))

// Averages that cannot overflow, rounded down and up.
__GANTRY_INTRINSIC(int, __hadd, (int a, int b), (a & b) + ((a ^ b) >> 1))
__GANTRY_INTRINSIC(int, __rhadd, (int a, int b), (a | b) - ((a ^ b) >> 1))
__GANTRY_INTRINSIC(unsigned, __uhadd, (unsigned a, unsigned b), (a & b) + ((a ^ b) >> 1))
__GANTRY_INTRINSIC(unsigned, __urhadd, (unsigned a, unsigned b), (a | b) - ((a ^ b) >> 1))

__GANTRY_INTRINSIC(unsigned, __sad, (int a, int b, unsigned sum), sum + max(a, b) - min(a, b))
__GANTRY_INTRINSIC(unsigned, __usad, (unsigned a, unsigned b, unsigned sum),
                   sum + max(a, b) - min(a, b))

__GANTRY_INTRINSIC(unsigned, __funnelshift_l, (unsigned low, unsigned high, unsigned count),
                   __builtin_elementwise_fshl(high, low, count))
__GANTRY_INTRINSIC(unsigned, __funnelshift_r, (unsigned low, unsigned high, unsigned count),
                   __builtin_elementwise_fshr(high, low, count))
__GANTRY_INTRINSIC(unsigned, __funnelshift_lc, (unsigned low, unsigned high, unsigned count),
                   count < 32 ? __funnelshift_l(low, high, count) : low)
__GANTRY_INTRINSIC(unsigned, __funnelshift_rc, (unsigned low, unsigned high, unsigned count),
                   count < 32 ? __funnelshift_r(low, high, count) : high)

__GANTRY_REPLACEABLE
__GANTRY_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
#ifdef __GANTRY_NVPTX__
  return __nvvm_prmt(low, high, selectors & 0x7777);
#else
  const unsigned long long bytes = static_cast<unsigned long long>(high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return result;
#endif
}
