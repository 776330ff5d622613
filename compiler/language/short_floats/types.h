// A 16-bit float and a pair of them, with their functions and operators.
//
// hip_fp16.h and hip_bf16.h each include this once, having defined:
//   __GANTRY_SCALAR, __GANTRY_PAIR, __GANTRY_RAW, __GANTRY_RAW_PAIR   the names of the four types
//   __GANTRY_NAMED(before, after)   a function's name, around "half" or "bfloat16"
//   __GANTRY_DUPLICATE   the function that puts one number in both halves of a pair
//   __GANTRY_FORMAT, __GANTRY_UNIT   the format, and its arithmetic

struct __GANTRY_RAW {
  unsigned short x;
};

struct alignas(4) __GANTRY_RAW_PAIR {
  unsigned short x, y;
};

struct __GANTRY_SCALAR {
  __GANTRY_SCALAR() = default;
  __GANTRY_HOST_DEVICE constexpr __GANTRY_SCALAR(__GANTRY_RAW raw) : __x(raw.x) {}

  template <class Number, class = gantry::language::IfNumber<Number>>
  __GANTRY_HOST_DEVICE __GANTRY_SCALAR(Number number)
      : __x(__GANTRY_UNIT::narrow(gantry::language::before_narrowing(number))) {}

  // The other 16-bit type, or an 8-bit one.
  template <class Other, typename Other::__fits_in_float* = nullptr>
  __GANTRY_HOST_DEVICE explicit __GANTRY_SCALAR(Other other)
      : __GANTRY_SCALAR(static_cast<float>(other)) {}

  template <class Number, class = gantry::language::IfNumber<Number>>
  __GANTRY_HOST_DEVICE __GANTRY_SCALAR& operator=(Number number) {
    return *this = __GANTRY_SCALAR(number);
  }

  // As templates these leave the type trivial.
  template <int = 0>
  __GANTRY_HOST_DEVICE __GANTRY_SCALAR(const volatile __GANTRY_SCALAR& other) : __x(other.__x) {}
  template <int = 0>
  __GANTRY_HOST_DEVICE void operator=(__GANTRY_SCALAR other) volatile {
    __x = other.__x;
  }

  __GANTRY_HOST_DEVICE operator float() const { return __GANTRY_UNIT::widen(__x); }
  __GANTRY_HOST_DEVICE operator float() const volatile { return __GANTRY_UNIT::widen(__x); }
  __GANTRY_HOST_DEVICE constexpr operator __GANTRY_RAW() const { return {__x}; }

  using __fits_in_float = void;
  unsigned short __x;
};

struct alignas(4) __GANTRY_PAIR {
  __GANTRY_PAIR() = default;
  __GANTRY_HOST_DEVICE constexpr __GANTRY_PAIR(__GANTRY_SCALAR low, __GANTRY_SCALAR high)
      : x(low), y(high) {}
  __GANTRY_HOST_DEVICE constexpr explicit __GANTRY_PAIR(__GANTRY_SCALAR both) : x(both), y(both) {}
  __GANTRY_HOST_DEVICE constexpr __GANTRY_PAIR(__GANTRY_RAW_PAIR raw)
      : x(__GANTRY_RAW{raw.x}), y(__GANTRY_RAW{raw.y}) {}
  __GANTRY_HOST_DEVICE constexpr operator __GANTRY_RAW_PAIR() const { return {x.__x, y.__x}; }

  __GANTRY_SCALAR x, y;
};

__GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(__ushort_as_, ), (unsigned short bits),
               __GANTRY_RAW{bits})
__GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(__short_as_, ), (short bits),
               __GANTRY_FROM_BITS(bits))
__GANTRY_SHORT(unsigned short, __GANTRY_NAMED(__, _as_ushort), (__GANTRY_SCALAR a), a.__x)
__GANTRY_SHORT(short, __GANTRY_NAMED(__, _as_short), (__GANTRY_SCALAR a), a.__x)

__GANTRY_SHORT(float, __GANTRY_NAMED(__, 2float), (__GANTRY_SCALAR a), a)
__GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(__float2, ), (float a), a)
__GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(__double2, ), (double a), a)

__GANTRY_NARROWINGS(float, float)
__GANTRY_INTEGER_CONVERSIONS(short, short)
__GANTRY_INTEGER_CONVERSIONS(ushort, unsigned short)
__GANTRY_INTEGER_CONVERSIONS(int, int)
__GANTRY_INTEGER_CONVERSIONS(uint, unsigned)
__GANTRY_INTEGER_CONVERSIONS(ll, long long)
__GANTRY_INTEGER_CONVERSIONS(ull, unsigned long long)

__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(make_, 2), __GANTRY_TWO_SCALARS, {a, b})
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__halves2, 2), __GANTRY_TWO_SCALARS, {a, b})
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_DUPLICATE, (__GANTRY_SCALAR a), {a, a})
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__floats2, 2_rn), (float low, float high),
               __GANTRY_FROM_PAIR_BITS(__GANTRY_UNIT::narrow(low, high)))
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__float2, 2_rn), (float a), __GANTRY_DUPLICATE(a))
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__float22, 2_rn), (float2 a),
               __GANTRY_NAMED(__floats2, 2_rn)(a.x, a.y))
__GANTRY_SHORT(float2, __GANTRY_NAMED(__, 22float2), (__GANTRY_PAIR a), {a.x, a.y})
__GANTRY_SHORT(float, __low2float, (__GANTRY_PAIR a), a.x)
__GANTRY_SHORT(float, __high2float, (__GANTRY_PAIR a), a.y)
__GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(__low2, ), (__GANTRY_PAIR a), a.x)
__GANTRY_SHORT(__GANTRY_SCALAR, __GANTRY_NAMED(__high2, ), (__GANTRY_PAIR a), a.y)
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__low2, 2), (__GANTRY_PAIR a), {a.x, a.x})
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__high2, 2), (__GANTRY_PAIR a), {a.y, a.y})
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__lows2, 2), __GANTRY_TWO_PAIRS, {a.x, b.x})
__GANTRY_SHORT(__GANTRY_PAIR, __GANTRY_NAMED(__highs2, 2), __GANTRY_TWO_PAIRS, {a.y, b.y})
__GANTRY_SHORT(__GANTRY_PAIR, __lowhigh2highlow, (__GANTRY_PAIR a), {a.y, a.x})

__GANTRY_SHORT_OPERATION(add, Add)
__GANTRY_SHORT_OPERATION(sub, Subtract)
__GANTRY_SHORT_OPERATION(mul, Multiply)

__GANTRY_SHORT(__GANTRY_SCALAR, __hdiv, __GANTRY_TWO_SCALARS,
               static_cast<float>(a) / static_cast<float>(b))
__GANTRY_SHORT(__GANTRY_PAIR, __h2div, __GANTRY_TWO_PAIRS, {__hdiv(a.x, b.x), __hdiv(a.y, b.y)})

__GANTRY_SHORT(__GANTRY_SCALAR, __hfma, (__GANTRY_SCALAR a, __GANTRY_SCALAR b, __GANTRY_SCALAR c),
               __GANTRY_FROM_BITS(__GANTRY_UNIT::fma(a.__x, b.__x, c.__x)))
__GANTRY_SHORT(__GANTRY_PAIR, __hfma2, (__GANTRY_PAIR a, __GANTRY_PAIR b, __GANTRY_PAIR c),
               __GANTRY_FROM_PAIR_BITS(__GANTRY_UNIT::fma_of_pairs(__GANTRY_PAIR_BITS(a),
                                                                   __GANTRY_PAIR_BITS(b),
                                                                   __GANTRY_PAIR_BITS(c))))
__GANTRY_SHORT(__GANTRY_SCALAR, __hfma_sat,
               (__GANTRY_SCALAR a, __GANTRY_SCALAR b, __GANTRY_SCALAR c),
               gantry::language::saturate(__hfma(a, b, c)))
__GANTRY_SHORT(__GANTRY_PAIR, __hfma2_sat, (__GANTRY_PAIR a, __GANTRY_PAIR b, __GANTRY_PAIR c),
               {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)})

__GANTRY_SHORT(__GANTRY_SCALAR, __hneg, (__GANTRY_SCALAR a), __GANTRY_FROM_BITS(a.__x ^ 0x8000))
__GANTRY_SHORT(__GANTRY_SCALAR, __habs, (__GANTRY_SCALAR a), __GANTRY_FROM_BITS(a.__x & 0x7fff))
__GANTRY_SHORT(__GANTRY_PAIR, __hneg2, (__GANTRY_PAIR a),
               __GANTRY_FROM_PAIR_BITS(__GANTRY_PAIR_BITS(a) ^ 0x80008000))
__GANTRY_SHORT(__GANTRY_PAIR, __habs2, (__GANTRY_PAIR a),
               __GANTRY_FROM_PAIR_BITS(__GANTRY_PAIR_BITS(a) & 0x7fff7fff))

__GANTRY_SHORT(bool, __hisnan, (__GANTRY_SCALAR a), __habs(a).__x > __GANTRY_FORMAT::kOverflow)
__GANTRY_SHORT(int, __hisinf, (__GANTRY_SCALAR a),
               __habs(a).__x != __GANTRY_FORMAT::kOverflow ? 0 : (a.__x >> 15 != 0 ? -1 : 1))
__GANTRY_SHORT(__GANTRY_PAIR, __hisnan2, (__GANTRY_PAIR a),
               {__GANTRY_TRUTH(__hisnan(a.x)), __GANTRY_TRUTH(__hisnan(a.y))})

__GANTRY_SHORT_COMPARISON(eq, ==, p == q, !(p < q || p > q))
__GANTRY_SHORT_COMPARISON(ne, !=, p<q || p> q, p != q)
__GANTRY_SHORT_COMPARISON(lt, <, p < q, !(p >= q))
__GANTRY_SHORT_COMPARISON(le, <=, p <= q, !(p > q))
__GANTRY_SHORT_COMPARISON(gt, >, p > q, !(p <= q))
__GANTRY_SHORT_COMPARISON(ge, >=, p >= q, !(p < q))

// The vendors disagree about != and the order of pairs, so only this one is here.
__GANTRY_SHORT_BINARY(__GANTRY_PAIR, bool, ==, __hbeq2(a, b))

__GANTRY_SHORT_EXTREME(max, Maximum)
__GANTRY_SHORT_EXTREME(min, Minimum)

__GANTRY_SHORT_OPERATOR(+, +=, __hadd, __hadd2)
__GANTRY_SHORT_OPERATOR(-, -=, __hsub, __hsub2)
__GANTRY_SHORT_OPERATOR(*, *=, __hmul, __hmul2)
__GANTRY_SHORT_OPERATOR(/, /=, __hdiv, __h2div)

__GANTRY_SHORT(__GANTRY_SCALAR, operator+, (const __GANTRY_SCALAR& a), a)
__GANTRY_SHORT(__GANTRY_SCALAR, operator-, (const __GANTRY_SCALAR& a), __hneg(a))
__GANTRY_SHORT(__GANTRY_PAIR, operator+, (const __GANTRY_PAIR& a), a)
__GANTRY_SHORT(__GANTRY_PAIR, operator-, (const __GANTRY_PAIR& a), __hneg2(a))
__GANTRY_SHORT_STEP(++, __hadd)
__GANTRY_SHORT_STEP(--, __hsub)

#ifdef __GANTRY_HAS_KERNELS
__GANTRY_SHORT_MATHS(ceil, ceilf(x))
__GANTRY_SHORT_MATHS(cos, cosf(x))
__GANTRY_SHORT_MATHS(exp, __expf(x))
__GANTRY_SHORT_MATHS(exp10, __exp10f(x))
__GANTRY_SHORT_MATHS(exp2, exp2f(x))
__GANTRY_SHORT_MATHS(floor, floorf(x))
__GANTRY_SHORT_MATHS(log, logf(x))
__GANTRY_SHORT_MATHS(log10, log10f(x))
__GANTRY_SHORT_MATHS(log2, log2f(x))
__GANTRY_SHORT_MATHS(rcp, 1 / x)
__GANTRY_SHORT_MATHS(rint, rintf(x))
__GANTRY_SHORT_MATHS(rsqrt, rsqrtf(x))
__GANTRY_SHORT_MATHS(sin, sinf(x))
__GANTRY_SHORT_MATHS(sqrt, sqrtf(x))
__GANTRY_SHORT_MATHS(tanh, tanhf(x))
__GANTRY_SHORT_MATHS(trunc, truncf(x))

__GANTRY_SHORT_ATOMIC(atomicAdd)
__GANTRY_SHORT_ATOMIC(unsafeAtomicAdd)
#endif

#undef __GANTRY_SCALAR
#undef __GANTRY_PAIR
#undef __GANTRY_RAW
#undef __GANTRY_RAW_PAIR
#undef __GANTRY_NAMED
#undef __GANTRY_DUPLICATE
#undef __GANTRY_FORMAT
#undef __GANTRY_UNIT
