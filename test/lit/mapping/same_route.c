// Where a region's small data lies does not depend on how long the region has taken, or on whether
// a profiler is watching.
// RUN: %cc %s -o %t && %run %t
// RUN: env GANTRY_SUMMARY=1 %run %t
//
// Stock's allocator need not give the same block again.
// UNSUPPORTED: stock-library

#include "expect.h"

enum { kBins = 256, kLaunches = 200 };

int main(void) {
  unsigned bins[kBins] = {0};
  void* first_place = NULL;
  for (int launch = 0; launch < kLaunches; launch++) {
    void* place = NULL;
#pragma omp target map(bins) map(from : place)
    {
      bins[kBins - 1] += 1;
      place = bins;
    }
    // Host memory in place of the device's would be at another address.
    first_place = launch == 0 ? place : first_place;
    EXPECT_EQ(place, first_place);
  }
  EXPECT_EQ(bins[kBins - 1], kLaunches);
  return finish();
}
