// The intrinsics that take real numbers apart, and MOD and MODULO. All of them are exact.
#include "device/fortran/library/memory.h"
#include "device/fortran/library/real_maths.h"

namespace gantry::device::fortran {
namespace {

template <class Real>
struct Model {
  static constexpr bool kIsSingle = sizeof(Real) == sizeof(float);
  using Bits = decltype([] {
    if constexpr (kIsSingle) {
      return uint32_t{};
    } else {
      return uint64_t{};
    }
  }());

  static constexpr int kDigits = kIsSingle ? __FLT_MANT_DIG__ : __DBL_MANT_DIG__;
  static constexpr int kMinExponent = kIsSingle ? __FLT_MIN_EXP__ : __DBL_MIN_EXP__;
  static constexpr int kMaxExponent = kIsSingle ? __FLT_MAX_EXP__ : __DBL_MAX_EXP__;
  static constexpr Real kNan = __builtin_nanf("");

  // For a result that is a normal number.
  static Real power_of_two(int n) {
    return __builtin_bit_cast(Real, Bits(n + kMaxExponent - 1) << (kDigits - 1));
  }

  static int exponent(Real x) {
    if (x == 0 || !__builtin_isfinite(x)) {
      return x == 0 ? 0 : INT32_MAX;
    }
    const int lift = abs(x) < power_of_two(kMinExponent - 1) ? kDigits : 0;
    const int biased = __builtin_bit_cast(Bits, abs(x) * power_of_two(lift)) >> (kDigits - 1);
    return biased + kMinExponent - 1 - lift;
  }

  // In two steps, since one power of two may be out of range.
  static Real times_power_of_two(Real x, int n) {
    return x * power_of_two(n / 2) * power_of_two(n - n / 2);
  }

  static Real fraction(Real x) {
    return __builtin_isfinite(x) ? times_power_of_two(x, -exponent(x)) : kNan;
  }

  static Real set_exponent(Real x, int64_t n) {
    constexpr int64_t kLeast = kMinExponent - kDigits - 2;
    constexpr int64_t kMost = kMaxExponent + 1;
    return times_power_of_two(fraction(x), n < kLeast ? kLeast : (n > kMost ? kMost : n));
  }

  static Real scale(Real x, int64_t n) {
    const int64_t step = n < INT32_MIN ? INT32_MIN : (n > INT32_MAX ? INT32_MAX : n);
    return __builtin_isfinite(x) ? set_exponent(x, exponent(x) + step) : x;
  }

  static Real spacing(Real x) {
    if (!__builtin_isfinite(x)) {
      return kNan;
    }
    const int n = exponent(x) - kDigits;
    return power_of_two(x == 0 || n < kMinExponent ? kMinExponent - 1 : n);
  }

  static Real reciprocal_spacing(Real x) { return abs(fraction(x)) * power_of_two(kDigits); }

  // Each subtraction is of two numbers within a factor of two.
  static Real mod(Real value, Real divisor) {
    Real rest = abs(value);
    const Real least = abs(divisor);
    if (!(least > 0) || !__builtin_isfinite(rest)) {
      return kNan;
    }
    Real step = least;
    while (step * 2 <= rest) {
      step *= 2;
    }
    for (; rest >= least; step /= 2) {
      rest -= rest >= step ? step : 0;
    }
    return copysign(rest, value);
  }

  static Real modulo(Real value, Real divisor) {
    const Real rest = mod(value, divisor);
    if (rest == 0) {
      return copysign(rest, divisor);
    }
    return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
  }
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define GANTRY_NUMBERS(Real, kind)                                       \
  int32_t _FortranAExponent##kind##_4(Real x) {                          \
    return Model<Real>::exponent(x);                                     \
  }                                                                      \
  int64_t _FortranAExponent##kind##_8(Real x) {                          \
    return __builtin_isfinite(x) ? Model<Real>::exponent(x) : INT64_MAX; \
  }                                                                      \
  Real _FortranAFraction##kind(Real x) {                                 \
    return Model<Real>::fraction(x);                                     \
  }                                                                      \
  Real _FortranASetExponent##kind(Real x, int64_t n) {                   \
    return Model<Real>::set_exponent(x, n);                              \
  }                                                                      \
  Real _FortranAScale##kind(Real x, int64_t n) {                         \
    return Model<Real>::scale(x, n);                                     \
  }                                                                      \
  Real _FortranASpacing##kind(Real x) {                                  \
    return Model<Real>::spacing(x);                                      \
  }                                                                      \
  Real _FortranARRSpacing##kind(Real x) {                                \
    return Model<Real>::reciprocal_spacing(x);                           \
  }                                                                      \
  Real _FortranAModReal##kind(Real value, Real divisor, File, Line) {    \
    return Model<Real>::mod(value, divisor);                             \
  }                                                                      \
  Real _FortranAModuloReal##kind(Real value, Real divisor, File, Line) { \
    return Model<Real>::modulo(value, divisor);                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

GANTRY_NUMBERS(float, 4)
GANTRY_NUMBERS(double, 8)

// NEAREST and the IEEE functions raise flags. A GPU has none, and no routine that reads them.
uint32_t _FortranAMapException(uint32_t flags) {
  return flags;
}

void _FortranAferaiseexcept(uint32_t /*flags*/) {}

}  // extern "C"
}  // namespace gantry::device::fortran
