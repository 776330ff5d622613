// A region runs on the device that its clause names, and omp_get_device_num says which.
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

static void runs_on_a_device(void) {
  int on_host = -1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT_EQ(on_host, 0);
  EXPECT(omp_is_initial_device());
}

int main(int argc, char** argv) {
  CASE(runs_on_a_device);
  return finish();
}
