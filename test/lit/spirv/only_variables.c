// An image with variables and no code.
//
// RUN: %cc %s -o %t && %run %t
// NO-KERNEL: that is the point.

#include "expect.h"

int numbers[] = {1, 2, 3};
#pragma omp declare target(numbers)

static void variables_have_their_initial_values(void) {
  numbers[1] = 0;
#pragma omp target update from(numbers)
  EXPECT_EQ(numbers[1], 2);
}

int main(int argc, char** argv) {
  CASE(variables_have_their_initial_values);
  return finish();
}
