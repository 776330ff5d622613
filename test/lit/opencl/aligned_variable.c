// A variable has its alignment, or the image is refused.
// RUN: %cc %s -o %t
// RUN: %if opencl-pocl %{ not --crash %run %t 2>&1 | FileCheck %s %} %else %{ %run %t %}
// CHECK: gantry: error: {{.*}}aligned to 1024 bytes, and PoCL aligns one to at most 128
// NO-KERNEL: on PoCL none can run.

#include "expect.h"

_Alignas(1024) char wide[3];
#pragma omp declare target to(wide)

int main(void) {
  unsigned long address = 1;
#pragma omp target map(address)
  address = (unsigned long)wide;
  EXPECT_EQ(address % 1024, 0);
  return finish();
}
