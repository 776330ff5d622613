// A kernel's clock runs at its chip's rate, which ROCr 5.2 does not report.
// REQUIRES: gantry-runtime
// RUN: %cc %s -o %t && %run %t
// RUN: %if strict-simulator %{ %sim --old-rocr -- %witness %t %}

#include "expect.h"

int main(void) {
  double tick = 0;
#pragma omp target map(from : tick)
  tick = omp_get_wtick();
  EXPECT_NEAR(1 / tick, has_feature("gfx90a") ? 25e6 : 100e6, 1);
  return finish();
}
