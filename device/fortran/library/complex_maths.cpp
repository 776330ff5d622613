// The maths of complex numbers. The inverse functions follow Kahan's formulas, which keep the sign
// of a zero on each branch cut.
//
// flang passes complex values in another way for each target, so the link makes its calls plain:
// the parts go one by one, and the result comes through a pointer.
#include "device/fortran/library/complex.h"
#include "device/fortran/library/memory.h"
#include "device/fortran/library/real_maths.h"

namespace gantry::device::fortran {
namespace {

template <class Real>
struct Functions {
  using Z = Complex<Real>;

  static Z times_i(Z z) { return {-z.imaginary, z.real}; }
  static Z over_i(Z z) { return {z.imaginary, -z.real}; }
  static Z one_plus(Z z) { return {1 + z.real, z.imaginary}; }
  // An infinite factor leaves an exact zero as it is.
  static Real times(Real factor, Real part) {
    return part == 0 ? part * copysign<Real>(1, factor) : factor * part;
  }

  static Z cabs(Z z) { return {hypot(z.real, z.imaginary), 0}; }

  static Z cexp(Z z) {
    const Real length = exp(z.real);
    return length == 0 ? Z{} : Z{length * cos(z.imaginary), times(length, sin(z.imaginary))};
  }

  static Z clog(Z z) {
    const Real length = cabs(z).real;
    const Real larger = abs(z.real) > abs(z.imaginary) ? z.real : z.imaginary;
    const Real smaller = abs(z.real) > abs(z.imaginary) ? z.imaginary : z.real;
    const bool is_near_one = length > Real(0.75) && length < Real(1.5);
    return {is_near_one ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : log(length),
            atan2(z.imaginary, z.real)};
  }

  static Z csqrt(Z z) {
    const Real larger = sqrt(cabs(z).real / 2 + abs(z.real) / 2);
    const Real smaller = larger == 0 ? 0 : abs(z.imaginary) / (2 * larger);
    return z.real >= 0 ? Z{larger, copysign(smaller, z.imaginary)}
                       : Z{smaller, copysign(larger, z.imaginary)};
  }

  static Z csinh(Z z) {
    return {sinh(z.real) * cos(z.imaginary), times(cosh(z.real), sin(z.imaginary))};
  }

  static Z ccosh(Z z) {
    return {cosh(z.real) * cos(z.imaginary), times(sinh(z.real), sin(z.imaginary))};
  }

  // Divided through by the square of cosh, which alone could overflow.
  static Z ctanh(Z z) {
    const Real slope = tanh(z.real);
    const Real shrink = 1 / cosh(z.real);
    const Real cosine = cos(z.imaginary) * shrink;
    const Real bottom = slope * slope + cosine * cosine;
    return {slope / bottom, sin(z.imaginary) * shrink * cosine / bottom};
  }

  static Z csin(Z z) { return over_i(csinh(times_i(z))); }
  static Z ccos(Z z) { return ccosh(times_i(z)); }
  static Z ctan(Z z) { return over_i(ctanh(times_i(z))); }

  static Z casin(Z z) {
    const Z a = csqrt(one_plus(-z));
    const Z b = csqrt(one_plus(z));
    return {atan2(z.real, (a * b).real), asinh((conjugate(a) * b).imaginary)};
  }

  static Z cacos(Z z) {
    const Z a = csqrt(one_plus(-z));
    const Z b = csqrt(one_plus(z));
    return {2 * atan2(a.real, b.real), asinh((conjugate(b) * a).imaginary)};
  }

  static Z cacosh(Z z) {
    const Z angle = cacos(z);
    return {abs(angle.imaginary), copysign(angle.real, z.imaginary)};
  }

  static Z catanh(Z z) {
    const Real x = abs(z.real);
    const Real y = z.imaginary;
    const Real distance = hypot(1 - x, y);
    return {copysign(log1p(4 * (x / distance) / distance) / 4, z.real),
            atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
  }

  static Z casinh(Z z) { return over_i(casin(times_i(z))); }
  static Z catan(Z z) { return over_i(catanh(times_i(z))); }

  static Z cpow(Z base, Z exponent) {
    return exponent == Z{} ? Z{1, 0} : cexp(exponent * clog(base));
  }

  static Z power(Z base, int64_t exponent) {
    Z result = {1, 0};
    for (int64_t rest = exponent; rest != 0; rest /= 2) {
      result = rest % 2 != 0 ? result * base : result;
      base = base * base;
    }
    if (exponent >= 0) {
      return result;
    }
    const Real size = abs(result.real) + abs(result.imaginary);
    const Z unit = {result.real / size, result.imaginary / size};
    const Real bottom = unit.real * result.real + unit.imaginary * result.imaginary;
    return {unit.real / bottom, -unit.imaginary / bottom};
  }
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define GANTRY_COMPLEX_FUNCTION(name)                                       \
  void __gantry_##name##_f32(Complex<float>& result, float x, float y) {    \
    result = Functions<float>::name({x, y});                                \
  }                                                                         \
  void __gantry_##name##_f64(Complex<double>& result, double x, double y) { \
    result = Functions<double>::name({x, y});                               \
  }

#define GANTRY_COMPLEX_POWERS(Real, suffix)                                               \
  void __gantry_cpow_##suffix(Complex<Real>& result, Real x, Real y, Real u, Real v) {    \
    result = Functions<Real>::cpow({x, y}, {u, v});                                       \
  }                                                                                       \
  void __gantry_cpowi_##suffix(Complex<Real>& result, Real x, Real y, int64_t exponent) { \
    result = Functions<Real>::power({x, y}, exponent);                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

#include "device/interface/fortran_complex.def"

GANTRY_COMPLEX_POWERS(float, f32)
GANTRY_COMPLEX_POWERS(double, f64)

}  // extern "C"
}  // namespace gantry::device::fortran
