// A program that computes with no double runs on a GPU that has none, even if it prints floats.
// RUN: %cc %s -lm -o %t
// RUN: %if simulator %{ %sim --arch tgllp -- %witness %} %else %{ %run %} %t | FileCheck %s

#include <assert.h>
#include <complex.h>
#include <float.h>
#include <math.h>

#include "expect.h"

// CHECK-LABEL: case prints_floats
// CHECK-NEXT: 0x1.8p+0
// CHECK-NEXT: -0x1.99999ap-4
// CHECK-NEXT: 0x0p+0
// CHECK-NEXT: -0x0p+0
// CHECK-NEXT: 0x1p-126
// CHECK-NEXT: 0x1p-149
// CHECK-NEXT: -0x1.8p-127
// CHECK-NEXT: 0x1.fffffep+127
// CHECK-NEXT: -inf
// CHECK-NEXT: nan
// CHECK-NEXT: 1.500000 2.25 0.125 -0.1
static void prints_floats(void) {
  const float values[] = {1.5F,      -0.1F,        0.0F,    -0.0F,     FLT_MIN,
                          0x1p-149F, -0x1.8p-127F, FLT_MAX, -INFINITY, NAN};
#pragma omp target map(to : values)
  {
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
      printf("%a\n", values[i]);
    }
    printf("%f %g %g %g\n", values[0], 2.25, values[1] > 0 ? values[0] : 0.125, values[1]);
  }
}

static void has_maths(void) {
  float x = 0.5F, got[4];
#pragma omp target map(from : got)
  {
    assert(x > 0);
    got[0] = sinf(x) + powf(x, 3) + erff(x) + lgammaf(x);
    got[1] = (float)lroundf(x * 5) + fmodf(7, x * 6) + ldexpf(x, 2);
    got[2] = cabsf(__builtin_complex(6 * x, 4.0F));
    got[3] = crealf(__builtin_complex(x, 1.0F) / __builtin_complex(x, -x));
  }
  EXPECT_NEAR(got[0], sinf(x) + powf(x, 3) + erff(x) + lgammaf(x), 1e-5);
  EXPECT_NEAR(got[1], 6, 0);
  EXPECT_NEAR(got[2], 5, 1e-5);
  EXPECT_NEAR(got[3], -0.5, 1e-5);
}

static void shares_work(void) {
  float sum = 0, count = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(count) schedule(dynamic)
  for (int i = 0; i < 100; i++) {
    float* cell = malloc(sizeof *cell);
    *cell = (float)i;
    sum += *cell;
    free(cell);
#pragma omp atomic
    count += 1;
  }
  EXPECT_NEAR(sum, 4950, 0);
  EXPECT_NEAR(count, 100, 0);
}

int main(int argc, char** argv) {
  CASE(prints_floats);
  CASE(has_maths);
  CASE(shares_work);
  return finish();
}
