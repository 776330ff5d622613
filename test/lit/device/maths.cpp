// The vendors' maths libraries, held against the host's.
//
// REQUIRES: maths
// clang 19's <complex> for GPUs does not compile as C++20.
// RUN: %cxx -std=c++17 %s -o %t && %run %t

#include <cmath>
#include <complex>

#include "expect.h"

using Complex = std::complex<double>;

constexpr int kFunctions = 8;

static void evaluate(double x, double* results) {
  results[0] = std::sin(x) + std::cos(3 * x);
  results[1] = std::exp(x);
  results[2] = std::log(x);
  results[3] = std::pow(x, 2.5);
  results[4] = std::sqrt(x) + std::atan2(x, 2.0);
  results[5] = std::tanh(x) + std::floor(x);
  results[6] = std::abs(Complex(x, 1) * Complex(2, x) / Complex(x, -3));
  results[7] = std::exp(Complex(0.5, x)).imag();
}

static void double_precision() {
  double results[10][kFunctions];
#pragma omp target teams distribute parallel for map(from : results)
  for (int i = 0; i < 10; i++) {
    evaluate(0.25 + i * 0.4, results[i]);
  }
  for (int i = 0; i < 10; i++) {
    double wanted[kFunctions];
    evaluate(0.25 + i * 0.4, wanted);
    for (int j = 0; j < kFunctions; j++) {
      EXPECT_NEAR(results[i][j], wanted[j], 1e-12);
    }
  }
}

static void single_precision() {
  volatile float input = 0.7F;
  float x = input, result = 0;
#pragma omp target map(result)
  result = sinf(x) + expf(x) + sqrtf(x);
  EXPECT_NEAR(result, sinf(x) + expf(x) + sqrtf(x), 1e-5);
}

#pragma omp declare reduction(+ : Complex : omp_out += omp_in) initializer(omp_priv = Complex())

static void roots_of_unity_sum_to_zero() {
  Complex sum(1, 2);
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(3) thread_limit(70)
  for (int i = 0; i < 360; i++) {
    sum += std::polar(1.0, i * M_PI / 180);
  }
  EXPECT_NEAR(sum.real(), 1, 1e-11);
  EXPECT_NEAR(sum.imag(), 2, 1e-11);
}

int main(int argc, char** argv) {
  CASE(double_precision);
  CASE(single_precision);
  CASE(roots_of_unity_sum_to_zero);
  return finish();
}
