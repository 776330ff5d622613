// A construct that depends only on earlier work of its device is queued there by the thread that
// meets it, while that work still runs. A profiler changes none of that.
// REQUIRES: gpu
// UNSUPPORTED: stock-library, wrap-minimal
// Stock waits on the host, and without events a second branch does so here too.
// RUN: %cc -pthread %s -o %t
// RUN: env GANTRY_LOG=trace %run %t 2>&1 | FileCheck %s
// RUN: env GANTRY_LOG=trace GANTRY_SUMMARY=1 %run %t 2>&1 | FileCheck %s
// CHECK: shut
// CHECK-COUNT-12: launch __omp_offloading
// CHECK: opening
// CHECK-NOT: launch __omp_offloading
// CHECK: PASS

#include "latch.h"

static int cells[3];

static void add(int to, int from) {
#pragma omp target nowait depend(inout : cells[to]) depend(in : cells[from])
  cells[to] += cells[from];
}

static void chain_and_diamond(Latch* latch) {
  cells[0] = 1, cells[1] = cells[2] = 0;
#pragma omp target data map(cells)
  {
    fputs(latch->is_open ? "" : "shut\n", stderr);
#pragma omp target nowait depend(inout : cells[0]) is_device_ptr(latch)
    wait_at(latch);
    for (int link = 0; link < 7; link++) {
      add(0, 0);
    }
    add(1, 0);
    add(2, 0);
    add(1, 2);
    add(0, 1);
    fputs(latch->is_open ? "" : "opening\n", stderr);
    latch->is_open = 1;
#pragma omp taskwait
  }
  EXPECT(cells[0] == 384 && cells[1] == 256 && cells[2] == 128);
}

int main(void) {
  with_latch(chain_and_diamond);
  return finish();
}
