// The device's maths library, and its division, agree with the host's.
// REQUIRES: maths
// RUN: %cc %s -o %t -lm && %run %t

#include <math.h>

#include "expect.h"

enum { POINTS = 16, FUNCTIONS = 10 };

#pragma omp declare target
static void evaluate(double x, double* y) {
  y[0] = sqrt(x);
  y[1] = sin(x);
  y[2] = cos(x);
  y[3] = exp(x);
  y[4] = log(x);
  y[5] = pow(x, 1.5);
  y[6] = atan2(x, 2);
  y[7] = floor(3 * x) / x;
  y[8] = sinf((float)x);
  y[9] = expf((float)-x);
}
#pragma omp end declare target

static void functions_match_the_hosts(void) {
  double got[POINTS][FUNCTIONS];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < POINTS; i++) {
    evaluate(0.125 + 0.375 * i, got[i]);
  }
  for (int i = 0; i < POINTS; i++) {
    double wanted[FUNCTIONS];
    evaluate(0.125 + 0.375 * i, wanted);
    for (int f = 0; f < FUNCTIONS; f++) {
      EXPECT_NEAR(got[i][f], wanted[f], f < 8 ? 1e-12 : 1e-6);
    }
  }
}

static void integer_division_is_exact(void) {
  long dividend = -9007199254740993L, quotients[POINTS], remainders[POINTS];
#pragma omp target teams distribute parallel for map(from : quotients, remainders)
  for (int i = 0; i < POINTS; i++) {
    quotients[i] = dividend / (3L << 2 * i);
    remainders[i] = 2000000011 % (7 + i);
  }
  EXPECT_EACH(i, POINTS, quotients[i], dividend / (3L << 2 * i));
  EXPECT_EACH(i, POINTS, remainders[i], 2000000011 % (7 + i));
}

int main(int argc, char** argv) {
  CASE(functions_match_the_hosts);
  CASE(integer_division_is_exact);
  return finish();
}
