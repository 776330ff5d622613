// A tool that listens to NVTX sees a range for each construct, kernel and copy.
// RUN: %cached %clang -shared -fPIC %S/inputs/nvtx_tool.c -o %t.so
// RUN: %cc -gline-tables-only %s -o %t
// RUN: env NVTX_INJECTION64_PATH=%t.so %run %t | FileCheck %s --implicit-check-not=another
// RUN: env NVTX_INJECTION64_PATH=%t.so GANTRY_SUMMARY=on %run %t | FileCheck %s
// RUN: env NVTX_INJECTION64_PATH=%t.so DECLINE=1 %run %t 2>&1 | not grep -i gantry
// RUN: env NVTX_INJECTION64_PATH=%t.missing %run %t 2>&1 | FileCheck %s --check-prefix=MISSING
//
// MISSING: gantry: warning: NVTX_INJECTION64_PATH: {{.*}}; there will be no ranges
// MISSING: PASS

#include "expect.h"

static int cells[1024];

int main(void) {
  // CHECK: Gantry > the target region in main, line [[#@LINE+4]] ({{.*}}nvtx.c:[[#@LINE+4]]:1)
  // CHECK-NEXT: Gantry >> to device: cells
  // CHECK-NEXT: Gantry >> the target region in main, line [[#@LINE+2]]
  // CHECK-NEXT: Gantry >> from device: cells
#pragma omp target map(tofrom : cells)
  cells[0] = 1;

  // CHECK: Gantry > entering target data
#pragma omp target data map(tofrom : cells)
  {
    // Each range closes when its thread goes on, so the next is not inside it.
    // CHECK-COUNT-5: Gantry > the target region in main, line [[#@LINE+2]]
    for (int link = 0; link < 5; link++) {
#pragma omp target nowait depend(inout : cells)
      cells[0] += 1;
    }
#pragma omp taskwait
    // CHECK-COUNT-5: Gantry > the target region in main, line [[#@LINE+2]]
    for (int step = 0; step < 5; step++) {
#pragma omp target
      cells[0] += 1;
    }
  }
  EXPECT_EQ(cells[0], 11);
  // CHECK: {{^}}0 ranges are open
  return finish();
}
