// The maths beyond C's, against the host's long doubles.
//
// REQUIRES: maths
// RUN: %hipcc %s -o %t && %run %t
// RUN: %hipcc -ffast-math %s -o %t.rough && %run %t.rough the_standard_library
#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>

#include <cmath>
#include <complex>

#include "on_device.h"

using Exact = long double;

constexpr int kPoints = 64;
constexpr Exact kPi = 3.14159265358979323846264338327950288L;

// Compares an expression in `x`, at points between `low` and `high`.
#define EXPECT_CLOSE_AS(T, tolerance, low, high, got, wanted)               \
  {                                                                         \
    struct Point {                                                          \
      T x, y;                                                               \
    };                                                                      \
    const auto points = on_device<Point>(1, kPoints, [] __device__(int i) { \
      const T x = low + (high - low) * (i + T(0.37)) / kPoints;             \
      return Point{x, static_cast<T>(got)};                                 \
    });                                                                     \
    for (const Point& point : points) {                                     \
      const Exact x = point.x;                                              \
      if (!EXPECT_NEAR(point.y, wanted, tolerance * fabsl(wanted))) {       \
        break;                                                              \
      }                                                                     \
    }                                                                       \
  }

#define EXPECT_CLOSE(...)                   \
  EXPECT_CLOSE_AS(float, 3e-6, __VA_ARGS__) \
  EXPECT_CLOSE_AS(double, 6e-15, __VA_ARGS__)

// By bisection, for a function that falls.
static Exact inverse_of_erfc(Exact y) {
  Exact low = -30, high = 30;
  for (int step = 0; step < 90; ++step) {
    const Exact middle = (low + high) / 2;
    (erfcl(middle) > y ? low : high) = middle;
  }
  return low;
}

static void roots_and_lengths() {
  EXPECT_CLOSE(0, 50, rsqrt(x), 1 / sqrtl(x));
  EXPECT_CLOSE(-9, 50, rcbrt(x), 1 / cbrtl(x));
  EXPECT_CLOSE(1e30f, 2e30f, norm3d(x, 2 * x, -2 * x), 3 * x);
  EXPECT_CLOSE(1, 9, rnorm4d(x, x, x, x) + rhypot(3 * x, 4 * x), 0.7L / x);
}

static void half_turns() {
  EXPECT_CLOSE(-3, 4, sinpi(x), sinl(kPi * x));
  EXPECT_CLOSE(-3, 4, cospi(x), cosl(kPi * x));
  EXPECT_IN_BLOCK(8, sinpif(1e6f + i) == 0 && cospi(i + 0.5) == 0, true);
  auto quotient = [] __device__(int i) {
    float sine, cosine;
    __sincosf(i * HIP_PI_F / 3, &sine, &cosine);
    return lrintf(1000 * sine + 10 * cosine);
  };
  EXPECT_IN_BLOCK(6, quotient(i), lrintl(1000 * sinl(i * kPi / 3) + 10 * cosl(i * kPi / 3)));
}

static void error_functions() {
  EXPECT_CLOSE(-1, 1, erfinv(x), inverse_of_erfc(1 - x));
  EXPECT_CLOSE(0, 2, erfcinv(x), inverse_of_erfc(x));
  EXPECT_CLOSE(0, 1e-30f, erfcinv(x), inverse_of_erfc(x));
  EXPECT_CLOSE(0, 1, normcdfinv(x), -sqrtl(2) * inverse_of_erfc(2 * x));
  EXPECT_CLOSE(-3, 30, erfcx(x), expl(x * x) * erfcl(x));
  EXPECT_IN_BLOCK(1, erfinv(i + 1.0) == HIP_INF && isnan(erfinvf(i + 2)) && erfinv(i) == 0, true);
}

static void bessel_functions() {
#ifndef __GANTRY_SPIRV__
#define WHERE_PRESENT(call) call
#else
#define WHERE_PRESENT(call) 0
#endif
  SKIP_IF(has_feature("spirv64"), "Intel has none");
  EXPECT_CLOSE(0, 2, WHERE_PRESENT(j0(x) + j1(x)), j0l(x) + j1l(x));
  EXPECT_CLOSE(2.5f, 3.5f, WHERE_PRESENT(y0(x) + y1(x)), y0l(x) + y1l(x));
}

static void the_standard_library() {
  EXPECT_CLOSE_AS(float, 1e-4, 1, 2,
                  std::exp(x) + std::log(x) + std::sin(x) + std::pow(-x, 2.0f) + std::tanh(x),
                  expl(x) + logl(x) + sinl(x) + x * x + tanhl(x));
  EXPECT_CLOSE_AS(double, 1e-12, 1, 2,
                  std::exp(x) + std::log2(x) + std::cos(x) + std::pow(x, 1.5) + std::fmod(x, 0.5),
                  expl(x) + log2l(x) + cosl(x) + powl(x, 1.5) + fmodl(x, 0.5));
  EXPECT_CLOSE_AS(double, 1e-12, 1, 2,
                  std::abs(std::exp(std::complex<double>(x, 1)) / std::complex<double>(3, 4)),
                  expl(x) / 5);
}

static void complex_pairs() {
  EXPECT_CLOSE_AS(
      double, 1e-14, 1, 9,
      hipCimag(hipCdiv(hipCmul(make_hipDoubleComplex(x, 2), make_hipDoubleComplex(3e200, 4e200)),
                       make_hipDoubleComplex(0, 1e200))),
      8 - 3 * x);
  EXPECT_CLOSE_AS(float, 1e-6, 1, 9, hipCabsf(hipConjf(make_hipComplex(3 * x, 4 * x))), 5 * x);
}

int main(int argc, char** argv) {
  CASE(roots_and_lengths);
  CASE(half_turns);
  CASE(error_functions);
  CASE(bessel_functions);
  CASE(the_standard_library);
  CASE(complex_pairs);
  return finish();
}
