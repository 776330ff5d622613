// The largest of values that are all minus infinity is minus infinity, as in the serial loop.
// RUN: %cc %s -o %t && %run %t
// UNSUPPORTED: stock-runtime

#include "expect.h"

static void scalars_and_arrays(void) {
  const float infinity = __builtin_inff();
  float most = -infinity;
  double least[2] = {infinity, infinity};
#pragma omp target teams distribute parallel for reduction(max : most) reduction(min : least)
  for (int i = 0; i < 100; i++) {
    most = most < -infinity ? -infinity : most;
    least[1] = least[1] > i ? i : least[1];
  }
  EXPECT(most == -infinity);
  EXPECT(least[0] == infinity);
  EXPECT_EQ(least[1], 0);
}

int main(int argc, char** argv) {
  CASE(scalars_and_arrays);
  return finish();
}
