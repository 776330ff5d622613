// HIP's older bfloat16, which computes in float.
#pragma once

#include "../../short_floats/arithmetic.h"

struct hip_bfloat16 {
  enum truncate_t { truncate };

  hip_bfloat16() = default;
  __GANTRY_HOST_DEVICE explicit hip_bfloat16(float value)
      : data(gantry::language::Brain16Arithmetic::narrow(value)) {}
  __GANTRY_HOST_DEVICE explicit hip_bfloat16(float value, truncate_t)
      : data(gantry::language::Brain16::encode(value, gantry::language::Rounding::rz)) {}

  static __GANTRY_HOST_DEVICE hip_bfloat16 round_to_bfloat16(float value) {
    return hip_bfloat16(value);
  }
  static __GANTRY_HOST_DEVICE hip_bfloat16 round_to_bfloat16(float value, truncate_t) {
    return hip_bfloat16(value, truncate);
  }

  __GANTRY_HOST_DEVICE hip_bfloat16& operator=(float value) { return *this = hip_bfloat16(value); }
  __GANTRY_HOST_DEVICE operator float() const { return gantry::language::Brain16::decode(data); }

  using __fits_in_float = void;
  unsigned short data;
};

#define __GANTRY_BFLOAT16_OPERATOR(op, assignment)                                          \
  __GANTRY_HOST_DEVICE hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) {           \
    return hip_bfloat16(static_cast<float>(a) op static_cast<float>(b));                    \
  }                                                                                         \
  __GANTRY_HOST_DEVICE hip_bfloat16& operator assignment(hip_bfloat16& a, hip_bfloat16 b) { \
    return a = a op b;                                                                      \
  }

__GANTRY_BFLOAT16_OPERATOR(+, +=)
__GANTRY_BFLOAT16_OPERATOR(-, -=)
__GANTRY_BFLOAT16_OPERATOR(*, *=)
__GANTRY_BFLOAT16_OPERATOR(/, /=)

__GANTRY_HOST_DEVICE hip_bfloat16 operator+(hip_bfloat16 a) {
  return a;
}

__GANTRY_HOST_DEVICE hip_bfloat16 operator-(hip_bfloat16 a) {
  a.data ^= gantry::language::Brain16::kSign;
  return a;
}
