// The C library's maths, for either precision. The link turns these into the vendor's functions.
#pragma once

namespace gantry::device::fortran {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists of parameters.
#define GANTRY_UNARY_MATHS(name)  \
  double name(double) asm(#name); \
  float name(float) asm(#name "f");
#define GANTRY_BINARY_MATHS(name)         \
  double name(double, double) asm(#name); \
  float name(float, float) asm(#name "f");
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_UNARY_MATHS(asinh)
GANTRY_UNARY_MATHS(cos)
GANTRY_UNARY_MATHS(cosh)
GANTRY_UNARY_MATHS(erfc)
GANTRY_UNARY_MATHS(exp)
GANTRY_UNARY_MATHS(j0)
GANTRY_UNARY_MATHS(j1)
GANTRY_UNARY_MATHS(log)
GANTRY_UNARY_MATHS(log1p)
GANTRY_UNARY_MATHS(sin)
GANTRY_UNARY_MATHS(sinh)
GANTRY_UNARY_MATHS(tanh)
GANTRY_UNARY_MATHS(y0)
GANTRY_UNARY_MATHS(y1)
GANTRY_BINARY_MATHS(atan2)
GANTRY_BINARY_MATHS(hypot)

template <class Real>
Real abs(Real x) {
  return __builtin_elementwise_abs(x);
}

template <class Real>
Real sqrt(Real x) {
  return __builtin_elementwise_sqrt(x);
}

template <class Real>
Real copysign(Real size, Real sign) {
  return __builtin_elementwise_copysign(size, sign);
}

}  // namespace gantry::device::fortran
