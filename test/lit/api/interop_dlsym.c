// A program that finds the calls at run time gets the same order, after one wait on the host.
// RUN: %cc %s -o %t && %run %t
// UNSUPPORTED: stock-library

#include <dlfcn.h>

#include "api.h"

int main(void) {
  __typeof__(gantry_device_record_event)* record =
      dlsym(dlopen(NULL, RTLD_LAZY), "gantry_device_record_event");
  static int cell;
  for (int round = 1; round <= 20; round++) {
    for (int step = 0; step < 3; step++) {
#pragma omp target nowait depend(inout : cell) map(cell)
      cell++;
    }
    gantry_event_handle event = {0};
    EXPECT_OK(record(DEVICE, &event));
    EXPECT_OK(gantry_event_synchronize(event));
    EXPECT_EQ(cell, 3 * round);
    EXPECT_OK(gantry_event_release(event));
  }
#pragma omp taskwait
  return finish();
}
