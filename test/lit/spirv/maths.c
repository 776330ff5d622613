// The whole of <math.h>, and what we have of <complex.h>, held against the host's.
//
// RUN: %cc %s -o %t -lm && %run %t

#define _GNU_SOURCE
#include <complex.h>
#include <math.h>

#include "expect.h"

enum { kMostResults = 100 };

// `f` is the suffix of the functions' names.
#define DEFINE_EVALUATE(T, f)                                        \
  static int evaluate##f(T x, T y, double* out) {                    \
    int exponent = 0, quotient = 0;                                  \
    T whole = 0, sine = 0, cosine = 0;                               \
    sincos##f(x, &sine, &cosine);                                    \
    T complex z = __builtin_complex(-x, y);                          \
    T complex huge = __builtin_complex(y * (T)INFINITY, x * (T)NAN); \
    const double results[] = {                                       \
        acos##f(x),                                                  \
        acosh##f(y),                                                 \
        asin##f(x),                                                  \
        asinh##f(x),                                                 \
        atan##f(x),                                                  \
        atan2##f(x, y),                                              \
        atanh##f(x),                                                 \
        cbrt##f(y),                                                  \
        ceil##f(y),                                                  \
        copysign##f(x, -y),                                          \
        cos##f(y),                                                   \
        cosh##f(x),                                                  \
        erf##f(x),                                                   \
        erfc##f(x),                                                  \
        exp##f(x),                                                   \
        exp10##f(x),                                                 \
        exp2##f(x),                                                  \
        expm1##f(x),                                                 \
        fabs##f(x - y),                                              \
        fdim##f(y, x),                                               \
        floor##f(y),                                                 \
        fma##f(x, y, x),                                             \
        fmax##f(x, y),                                               \
        fmin##f(x, y),                                               \
        fmod##f(-y, x),                                              \
        frexp##f(y, &exponent),                                      \
        exponent,                                                    \
        hypot##f(x, y),                                              \
        ilogb##f(y),                                                 \
        ldexp##f(x, y),                                              \
        lgamma##f(y),                                                \
        llrint##f(y),                                                \
        llround##f(y),                                               \
        log##f(x),                                                   \
        log10##f(x),                                                 \
        log1p##f(x),                                                 \
        log2##f(x),                                                  \
        logb##f(y),                                                  \
        lrint##f(y),                                                 \
        lround##f(-y),                                               \
        modf##f(-y, &whole),                                         \
        whole,                                                       \
        nearbyint##f(y),                                             \
        nextafter##f(x, y) > x,                                      \
        pow##f(x, y),                                                \
        __builtin_powi##f(x, y),                                     \
        remainder##f(y, x),                                          \
        remquo##f(y, x, &quotient),                                  \
        quotient & 7,                                                \
        rint##f(y),                                                  \
        round##f(y),                                                 \
        __builtin_roundeven##f(y),                                   \
        scalbn##f(x, y),                                             \
        scalbln##f(x, y),                                            \
        sin##f(y),                                                   \
        sine,                                                        \
        cosine,                                                      \
        sinh##f(x),                                                  \
        sqrt##f(y),                                                  \
        tan##f(x),                                                   \
        tanh##f(x),                                                  \
        tgamma##f(y),                                                \
        trunc##f(y),                                                 \
        !!isnan(log##f(-x)),                                         \
        !!isinf(y / (x - x)),                                        \
        !!isfinite(y),                                               \
        !!isnormal(x - x),                                           \
        !!signbit(-x),                                               \
        fpclassify(x),                                               \
        abs((int)-y),                                                \
        labs((long)-y),                                              \
        cabs##f(z),                                                  \
        carg##f(z),                                                  \
        cimag##f(cexp##f(z)),                                        \
        creal##f(clog##f(z)),                                        \
        creal##f(csqrt##f(z)),                                       \
        cimag##f(csqrt##f(-z)),                                      \
        creal##f(z / (z + 1)),                                       \
        cimag##f(z * z),                                             \
        !!isinf(creal##f(huge * z)),                                 \
        creal##f(z / huge),                                          \
    };                                                               \
    memcpy(out, results, sizeof results);                            \
    return sizeof results / sizeof *results;                         \
  }

DEFINE_EVALUATE(double, )
DEFINE_EVALUATE(float, f)

static void compare(const double* got, const double* wanted, int count, double tolerance) {
  for (int i = 0; i < count; i++) {
    if (!EXPECT_NEAR(got[i], wanted[i], tolerance * (1 + fabs(wanted[i])))) {
      printf("  in result %d\n", i);
    }
  }
}

static void both_precisions(void) {
  for (double x = 0.3, y = 2.5; x < 1; x += 0.4, y += 1.2) {
    double doubles[kMostResults], floats[kMostResults], wanted[kMostResults];
#pragma omp target map(from : doubles, floats)
    {
      evaluate(x, y, doubles);
      evaluatef(x, y, floats);
    }
    compare(doubles, wanted, evaluate(x, y, wanted), 1e-13);
    compare(floats, wanted, evaluatef(x, y, wanted), 1e-5);
  }
}

int main(int argc, char** argv) {
  CASE(both_precisions);
  return finish();
}
