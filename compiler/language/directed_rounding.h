// Conversions in each rounding mode, for processors that round only to the nearest.
#pragma once

#include "host_and_device.h"

namespace gantry {
namespace language {

// As the intrinsics' names end: to the nearest, to zero, up and down.
enum class Rounding { rn, rz, ru, rd };

template <class Integer>
struct Limits {
  static constexpr bool kIsSigned = static_cast<Integer>(-1) < 0;
  static constexpr Integer kHighest = ~0ULL >> (64 - 8 * sizeof(Integer) + kIsSigned);
  static constexpr Integer kLowest = kIsSigned ? -kHighest - 1 : 0;
};

// A power of two, so every floating-point type holds it exactly.
template <class Integer, class Floating>
__GANTRY_HOST_DEVICE Floating past_highest() {
  return static_cast<Floating>(Limits<Integer>::kHighest / 2 + 1) * 2;
}

#define __GANTRY_DIRECTED(Floating, Bits, f)                            \
  __GANTRY_HOST_DEVICE Floating to_whole(Floating x, Rounding mode) {   \
    return mode == Rounding::rn   ? __builtin_rint##f(x)                \
           : mode == Rounding::rz ? __builtin_trunc##f(x)               \
           : mode == Rounding::ru ? __builtin_ceil##f(x)                \
                                  : __builtin_floor##f(x);              \
  }                                                                     \
  __GANTRY_HOST_DEVICE Floating step_from_zero(Floating x, int steps) { \
    return bit_cast<Floating>(bit_cast<Bits>(x) + steps);               \
  }

__GANTRY_DIRECTED(float, unsigned, f)
__GANTRY_DIRECTED(double, unsigned long long, )

// It saturates, and gives zero for NaN.
template <class Integer, class Floating>
__GANTRY_HOST_DEVICE Integer to_integer(Floating x, Rounding mode) {
  x = to_whole(x, mode);
  if (x >= past_highest<Integer, Floating>()) {
    return Limits<Integer>::kHighest;
  }
  if (x <= static_cast<Floating>(Limits<Integer>::kLowest)) {
    return Limits<Integer>::kLowest;
  }
  return x == x ? static_cast<Integer>(x) : 0;
}

// The sign of `rounded - exact`.
template <class Floating, class Integer>
__GANTRY_HOST_DEVICE int rounding_error(Floating rounded, Integer exact) {
  if (rounded >= past_highest<Integer, Floating>()) {
    return 1;
  }
  return (static_cast<Integer>(rounded) > exact) - (static_cast<Integer>(rounded) < exact);
}

__GANTRY_HOST_DEVICE int rounding_error(float rounded, double exact) {
  return (rounded > exact) - (rounded < exact);
}

template <class Floating, class Exact>
__GANTRY_HOST_DEVICE Floating to_real(Exact exact, Rounding mode) {
  const Floating nearest = static_cast<Floating>(exact);
  const int error = rounding_error(nearest, exact);
  const int sign = exact > 0 ? 1 : -1;
  const int direction = mode == Rounding::ru ? 1 : (mode == Rounding::rd ? -1 : -sign);
  const bool is_on_wrong_side = mode != Rounding::rn && error == -direction;
  return is_on_wrong_side ? step_from_zero(nearest, direction * sign) : nearest;
}

// An inexact result gets an odd last bit. Rounding that to a narrower type, in any mode, is then
// the same as rounding the exact value once.
template <class Exact>
__GANTRY_HOST_DEVICE float to_odd_float(Exact exact) {
  const float truncated = to_real<float>(exact, Rounding::rz);
  return bit_cast<float>(bit_cast<unsigned>(truncated) | (rounding_error(truncated, exact) != 0));
}

}  // namespace language
}  // namespace gantry
