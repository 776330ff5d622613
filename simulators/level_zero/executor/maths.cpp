// OpenCL.std's functions of reals, in double precision.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "simulators/level_zero/executor/imports.h"

namespace gantry::sim::ze {
namespace {

using Functions = std::map<std::string_view, void*>;
using std::numbers::pi;

void* unary(double (*function)(double)) {
  return address_of(function);
}

void* binary(double (*function)(double, double)) {
  return address_of(function);
}

void* ternary(double (*function)(double, double, double)) {
  return address_of(function);
}

// The argument is reduced exactly, so that whole turns give exact results.
double sinpi(double x) {
  double turn = std::remainder(x, 2.0);
  if (std::fabs(turn) > 0.5) {
    turn = std::copysign(1.0, turn) - turn;
  }
  return turn == 0 ? std::copysign(0.0, x) : std::sin(pi * turn);
}

double cospi(double x) {
  return sinpi(0.5 - std::fabs(std::remainder(x, 2.0)));
}

double rootn(double x, int n) {
  bool is_odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !is_odd)) {
    return NAN;
  }
  double root = static_cast<double>(std::pow(std::fabs(static_cast<long double>(x)), 1.0L / n));
  return is_odd ? std::copysign(root, x) : root;
}

template <class Real>
double fract(double x, double* whole) {
  *whole = std::floor(x);
  if (!std::isfinite(x)) {
    return std::isnan(x) ? x : std::copysign(0.0, x);
  }
  return std::fmin(x - *whole, std::nextafter(Real{1}, Real{0}));
}

double sine_and_cosine(double x, double* cosine) {
  *cosine = std::cos(x);
  return std::sin(x);
}

// lgamma() itself would write to the program's `signgam`.
double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double maxmag(double x, double y) {
  if (std::fabs(x) > std::fabs(y)) {
    return x;
  }
  return std::fabs(y) > std::fabs(x) ? y : std::fmax(x, y);
}

double minmag(double x, double y) {
  if (std::fabs(x) < std::fabs(y)) {
    return x;
  }
  return std::fabs(y) < std::fabs(x) ? y : std::fmin(x, y);
}

double sign(double x) {
  if (std::isnan(x)) {
    return 0;
  }
  return x == 0 ? x : std::copysign(1.0, x);
}

double smoothstep(double low, double high, double x) {
  double t = std::clamp((x - low) / (high - low), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

Functions those_of_c() {
  return {
      {"acos", unary(::acos)},
      {"acosh", unary(::acosh)},
      {"asin", unary(::asin)},
      {"asinh", unary(::asinh)},
      {"atan", unary(::atan)},
      {"atanh", unary(::atanh)},
      {"cbrt", unary(::cbrt)},
      {"ceil", unary(::ceil)},
      {"cos", unary(::cos)},
      {"cosh", unary(::cosh)},
      {"erf", unary(::erf)},
      {"erfc", unary(::erfc)},
      {"exp", unary(::exp)},
      {"exp2", unary(::exp2)},
      {"exp10", unary(::exp10)},
      {"expm1", unary(::expm1)},
      {"floor", unary(::floor)},
      {"log", unary(::log)},
      {"log2", unary(::log2)},
      {"log10", unary(::log10)},
      {"log1p", unary(::log1p)},
      {"logb", unary(::logb)},
      {"rint", unary(::rint)},
      {"round", unary(::round)},
      {"sin", unary(::sin)},
      {"sinh", unary(::sinh)},
      {"tan", unary(::tan)},
      {"tanh", unary(::tanh)},
      {"tgamma", unary(::tgamma)},
      {"trunc", unary(::trunc)},
      {"atan2", binary(::atan2)},
      {"fdim", binary(::fdim)},
      {"fmax", binary(::fmax)},
      {"fmin", binary(::fmin)},
      {"fmod", binary(::fmod)},
      {"hypot", binary(::hypot)},
      {"nextafter", binary(::nextafter)},
      {"pow", binary(::pow)},
      {"remainder", binary(::remainder)},
      {"lgamma", unary(log_gamma)},
      {"lgamma_r", address_of(::lgamma_r)},
      {"ilogb", address_of<int (*)(double)>(::ilogb)},
      {"ldexp", address_of<double (*)(double, int)>(::ldexp)},
      {"frexp", address_of<double (*)(double, int*)>(::frexp)},
      {"modf", address_of<double (*)(double, double*)>(::modf)},
      {"remquo", address_of<double (*)(double, double, int*)>(::remquo)},
      {"nextafter.float", binary([](double x, double y) -> double { return nextafterf(x, y); })},
  };
}

Functions those_of_opencl() {
  return {
      {"acospi", unary([](double x) { return std::acos(x) / pi; })},
      {"asinpi", unary([](double x) { return std::asin(x) / pi; })},
      {"atanpi", unary([](double x) { return std::atan(x) / pi; })},
      {"atan2pi", binary([](double y, double x) { return std::atan2(y, x) / pi; })},
      {"sinpi", unary(sinpi)},
      {"cospi", unary(cospi)},
      {"tanpi", unary([](double x) { return sinpi(x) / cospi(x); })},
      {"sincos", address_of(sine_and_cosine)},
      {"rsqrt", unary([](double x) { return 1 / std::sqrt(x); })},
      {"recip", unary([](double x) { return 1 / x; })},
      {"divide", binary([](double x, double y) { return x / y; })},
      {"powr", binary([](double x, double y) -> double { return x < 0 ? NAN : std::pow(x, y); })},
      {"pown", address_of([](double x, int n) { return std::pow(x, n); })},
      {"rootn", address_of(rootn)},
      {"fract", address_of(fract<double>)},
      {"fract.float", address_of(fract<float>)},
      {"maxmag", binary(maxmag)},
      {"minmag", binary(minmag)},
      {"fmax_common", binary(::fmax)},
      {"fmin_common", binary(::fmin)},
      {"fclamp", ternary([](double x, double a, double b) { return fmin(fmax(x, a), b); })},
      {"mix", ternary([](double x, double y, double part) { return x + (y - x) * part; })},
      {"step", binary([](double edge, double x) { return x < edge ? 0.0 : 1.0; })},
      {"smoothstep", ternary(smoothstep)},
      {"sign", unary(sign)},
      {"degrees", unary([](double x) { return x * (180 / pi); })},
      {"radians", unary([](double x) { return x * (pi / 180); })},
  };
}

}  // namespace

void* find_maths(std::string_view name) {
  static const Functions* const kFunctions = [] {
    auto* functions = new Functions(those_of_c());
    functions->merge(those_of_opencl());
    return functions;
  }();
  auto found = kFunctions->find(name);
  return found != kFunctions->end() ? found->second : nullptr;
}

}  // namespace gantry::sim::ze
