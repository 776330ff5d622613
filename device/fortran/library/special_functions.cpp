// ERFC_SCALED, and the Bessel functions of any order, which not every vendor's library has.
#include "device/fortran/library/real_maths.h"
#include "device/fortran/library/values.h"

namespace gantry::device::fortran {
namespace {

double erfc_scaled(double x) {
  constexpr double kBeforeUnderflow = 25;
  if (!(x > kBeforeUnderflow)) {
    // The exponential would magnify the rounding of the square.
    const double square = x * x;
    const double lost = __builtin_isfinite(square) ? __builtin_elementwise_fma(x, x, -square) : 0;
    return exp(square) * erfc(x) * (1 + lost);
  }
  // The asymptotic series, whose terms here fall by a factor of 80 or more.
  double series = 1;
  for (int odd = 15; odd > 0; odd -= 2) {
    series = 1 - series * odd / (2 * x * x);
  }
  constexpr double kRootOfPi = 1.7724538509055160273;
  return series / x / kRootOfPi;
}

// From the orders 0 and 1, by f(n + 1) = 2n / x f(n) - f(n - 1).
double recur_upward(int order, double x, double current, double next) {
  for (int n = 1; n <= order && !__builtin_isinf(current); ++n) {
    const double after = 2 * n / x * next - current;
    current = next;
    next = after;
  }
  return current;
}

double bessel_y(int order, double x) {
  return recur_upward(order, x, y0(x), y1(x));
}

// Beyond the order x, J is stable only downward. So this multiplies the ratios of each order to
// the one below, which start from zero far enough above.
double bessel_j(int order, double x) {
  if (!(abs(x) < order) || order == 1) {
    return recur_upward(order, x, j0(x), j1(x));
  }
  double ratio = 0;
  double product = 1;
  for (int n = order + 20 + 3 * static_cast<int>(sqrt<double>(order)); n > 1; --n) {
    ratio = x / (2 * n - x * ratio);
    product *= n <= order ? ratio : 1;
  }
  // The orders 0 and 1 are never both near zero.
  const double zeroth = j0(x);
  const double first = j1(x);
  return product * (abs(first) > abs(zeroth) ? first : zeroth * x / (2 - x * ratio));
}

template <class Real, class Value>
void make_series(Descriptor& result, int first, int last, Value value_of_order) {
  result.set_extent(0, last - first + 1);
  allocate_elements(result);
  for (int order = first; order <= last; ++order) {
    store<Real>(result, order - first, value_of_order(order));
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define GANTRY_BESSEL(Name, c_name, function, at_zero, Real, kind)                                 \
  Real __gantry_##c_name(int order, Real x) {                                                      \
    return function(order, x);                                                                     \
  }                                                                                                \
  void _FortranABessel##Name##_##kind(Descriptor& result, int first, int last, Real x, Real, Real, \
                                      File, Line) {                                                \
    make_series<Real>(result, first, last, [&](int order) { return function(order, x); });         \
  }                                                                                                \
  void _FortranABessel##Name##X0_##kind(Descriptor& result, int first, int last, File, Line) {     \
    make_series<Real>(result, first, last, []([[maybe_unused]] int order) { return at_zero; });    \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

GANTRY_BESSEL(Jn, jnf, bessel_j, order == 0, float, 4)
GANTRY_BESSEL(Jn, jn, bessel_j, order == 0, double, 8)
GANTRY_BESSEL(Yn, ynf, bessel_y, -__builtin_inff(), float, 4)
GANTRY_BESSEL(Yn, yn, bessel_y, -__builtin_inff(), double, 8)

float _FortranAErfcScaled4(float x) {
  return erfc_scaled(x);
}

double _FortranAErfcScaled8(double x) {
  return erfc_scaled(x);
}

}  // extern "C"
}  // namespace gantry::device::fortran
