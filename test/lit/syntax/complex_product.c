// A reduction's combiner may need temporaries.
// RUN: %cc %s -o %t -latomic && %run %t
// UNSUPPORTED: stock-runtime

#include <complex.h>

#include "expect.h"

int main(void) {
  float complex product = 1;
#pragma omp target teams distribute parallel for num_teams(3) reduction(* : product)
  for (int i = 0; i < 9; i++) {
    product *= 1 + I;
  }
  EXPECT(product == 16 + 16 * I);
  return finish();
}
