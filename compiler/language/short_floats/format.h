// Floating-point formats of 16 and 8 bits, converted with integer arithmetic alone.
#pragma once

#include "../directed_rounding.h"

namespace gantry {
namespace language {

enum class Specials {
  kIeee,          // The highest exponent holds the infinities and NaNs.
  kOnlyNan,       // There are no infinities, and a magnitude of all ones is NaN.
  kUnsignedZero,  // There are no infinities, and NaN takes the place of negative zero.
};

template <int kExponentBits, int kFractionBits, Specials kSpecials = Specials::kIeee>
struct Format {
  static constexpr bool kHasInfinity = kSpecials == Specials::kIeee;
  static constexpr bool kHasSignedZero = kSpecials != Specials::kUnsignedZero;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - kHasSignedZero;
  static constexpr unsigned kSign = 1U << (kExponentBits + kFractionBits);
  static constexpr unsigned kOne = kBias << kFractionBits;
  static constexpr unsigned kNan = kSign - kHasSignedZero;
  // The magnitude after the largest number's, which is infinity or else NaN.
  static constexpr unsigned kOverflow = kHasInfinity ? kSign - (1U << kFractionBits) : kNan;

  static constexpr int kFloatBias = 127;
  static constexpr int kFloatFractionBits = 23;
  static constexpr unsigned kFloatInfinity = 0x7f800000;
  static constexpr int kDroppedBits = kFloatFractionBits - kFractionBits;

  static __GANTRY_HOST_DEVICE unsigned encode(float value, Rounding mode = Rounding::rn,
                                              bool saturates = false) {
    const unsigned magnitude = bit_cast<unsigned>(value) & 0x7fffffff;
    const bool is_negative = bit_cast<int>(value) < 0;
    const bool is_infinite = magnitude == kFloatInfinity;
    if (magnitude > kFloatInfinity || (is_infinite && !kHasSignedZero)) {
      return kNan;
    }
    const bool grows = mode == (is_negative ? Rounding::rd : Rounding::ru);
    unsigned code = round_magnitude(magnitude, mode == Rounding::rn, grows);
    if (code >= kOverflow) {
      const bool overflows = !saturates && (mode == Rounding::rn || grows || is_infinite);
      code = overflows ? kOverflow : kOverflow - 1;
    }
    return is_negative && (kHasSignedZero || code != 0) ? code | kSign : code;
  }

  static __GANTRY_HOST_DEVICE float decode(unsigned code) {
    const unsigned magnitude = code & (kSign - 1);
    const unsigned sign = (code & kSign) != 0 ? 0x80000000 : 0;
    if (kBias == kFloatBias) {
      return bit_cast<float>(code << kDroppedBits);
    }
    if (kHasSignedZero ? magnitude >= kOverflow : code == kNan) {
      const bool is_infinite = kHasInfinity && magnitude == kOverflow;
      return bit_cast<float>(sign | kFloatInfinity | (is_infinite ? 0 : 0x400000));
    }
    if (magnitude >> kFractionBits == 0) {
      return bit_cast<float>(sign | bit_cast<unsigned>(magnitude * smallest_number()));
    }
    return bit_cast<float>(sign |
                           ((magnitude + ((kFloatBias - kBias) << kFractionBits)) << kDroppedBits));
  }

 private:
  static __GANTRY_HOST_DEVICE float smallest_number() {
    return bit_cast<float>((kFloatBias + 1U - kBias - kFractionBits) << kFloatFractionBits);
  }

  // A carry out of the fraction raises the exponent, as it should.
  static __GANTRY_HOST_DEVICE unsigned round_magnitude(unsigned magnitude, bool to_nearest,
                                                       bool grows) {
    constexpr int kLowestNormal = kFloatBias - kBias + 1;
    const int stored = magnitude >> kFloatFractionBits;
    const int exponent = stored == 0 ? 1 : stored;
    const int below_normal = exponent < kLowestNormal ? kLowestNormal - exponent : 0;
    const int shift = kDroppedBits + below_normal < 31 ? kDroppedBits + below_normal : 31;
    const unsigned rebased =
        magnitude - ((kLowestNormal - below_normal - 1U) << kFloatFractionBits);
    const unsigned dropped = (1U << shift) - 1;
    const unsigned bias = to_nearest ? dropped / 2 + (rebased >> shift & 1) : (grows ? dropped : 0);
    return (rebased + bias) >> shift;
  }
};

using Binary16 = Format<5, 10>;
using Brain16 = Format<8, 7>;

// The sum's rounding error says which way the exact result lies, and an odd last bit records that.
__GANTRY_HOST_DEVICE float fma_to_odd(double a, double b, double c) {
  const double product = a * b;  // of two short floats, and so exact
  const double sum = product + c;
  const double c_as_added = sum - product;
  const double error = (product - (sum - c_as_added)) + (c - c_as_added);
  const bool moves = (error < 0 || error > 0) && bit_cast<unsigned long long>(sum) % 2 == 0;
  return to_odd_float(moves ? step_from_zero(sum, (error > 0) == (sum > 0) ? 1 : -1) : sum);
}

// A float that rounds to a short one as the number itself would.
__GANTRY_HOST_DEVICE float before_narrowing(float number) {
  return number;
}

__GANTRY_HOST_DEVICE float before_narrowing(long double number) {
  return to_odd_float(static_cast<double>(number));
}

template <class Number>
__GANTRY_HOST_DEVICE float before_narrowing(Number number) {
  return sizeof(Number) < sizeof(int) ? number : to_odd_float(+number);
}

template <class Number>
using IfNumber = decltype(If<!__is_class(Number) && !__is_union(Number), Number>() * 1);

}  // namespace language
}  // namespace gantry
