// What compiled_kernels.cpp and its kernels both know.
#pragma once

#ifdef __CUDACC__
#define EVERYWHERE __host__ __device__
#else
#define EVERYWHERE
#endif

// The CPU's own convention would split this one over two kinds of register.
struct Mixed {
  float weight;
  char tag;
  double offset;
};

struct Large {
  int values[200];
  const int* extra;
  short last;
};

// More than every driver takes in a launch.
struct alignas(64) Huge {
  int values[2500];
};

struct Odd {
  char letters[3];
};

struct Empty {};

struct Totals {
  int sum, least, most, swaps, bits;
  unsigned unsigned_most, wrapped;
  long long long_least;
  unsigned long long long_sum;
  float float_sum, float_least, float_most;
  double double_sum, double_least, double_most, double_swaps;
};

EVERYWHERE inline int digits(unsigned x, unsigned y, unsigned z) {
  return static_cast<int>(x * 100 + y * 10 + z);
}

// Expressions in x and y, which are between 0 and 1, and in the int n.
// clang-format off
#define EACH_FORMULA(DO) \
  DO(sin(x)) DO(cos(x)) DO(tan(x)) DO(asin(x)) DO(atan2(x, y)) DO(exp(x)) DO(log(x)) \
  DO(log1p(x)) DO(pow(x, y)) DO(pow(x, 2)) DO(sqrt(x)) DO(cbrt(x)) DO(hypot(x, y)) DO(tanh(x)) \
  DO(erf(x)) DO(fmod(y, x)) DO(fma(x, y, y)) DO(fabs(-x)) DO(abs(-x)) DO(floor(9 * x)) \
  DO(round(9 * y)) DO(fmax(x, y)) DO(ldexp(x, 3)) DO(frexp(9 * x, &n)) DO(isnan(x)) \
  DO(lround(9 * y))
// clang-format on
