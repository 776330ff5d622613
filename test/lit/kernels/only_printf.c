// The optimiser sees the format as a constant inside the runtime when it is the program's only one.
// A second format, a second kernel or a letter before the % would hide what that once did.
//
// RUN: %cc %s -o %t && %run %t | FileCheck %s --match-full-lines
// RUN: %cc -O0 %s -o %t.O0 && %run %t.O0 | FileCheck %s --match-full-lines
// CHECK: 42

#include "expect.h"

static int answer;

static void the_format_starts_with_a_conversion(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  {
    printf("%d\n", answer);
    on_host = omp_is_initial_device();
  }
  EXPECT(!on_host);
}

int main(int argc, char** argv) {
  answer = 41 + argc;
  CASE(the_format_starts_with_a_conversion);
  return finish();
}
