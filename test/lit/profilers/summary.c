// gantry-run --summary.
// RUN: %cc -gline-tables-only %s -o %t
// RUN: env GANTRY_SUMMARY=on %run %t 2>&1 | FileCheck %s --implicit-check-not='more times'
// RUN: %run %t 2>&1 | not grep gantry
//
// CHECK: gantry: info: summary of {{[0-9.]+ [mu]?s}}, with {{[0-9.]+ [mu]?s}} in {{[0-9]+}} wait
// CHECK-NEXT: device time launches to device from device kernel
// CHECK-DAG: {{[0-9.]+ [um]?s}} 10 120 KiB 80 KiB the target region in main, line
// CHECK-DAG: {{[0-9.]+ [um]?s}} 10 0 bytes 0 bytes the target region in main, line
// CHECK: each launch waited teams threads registers spills private shared occupancy kernel
// CHECK-COUNT-2: {{[0-9.]+ [um]?s +[0-9.]+ [um]?s( +([0-9]+%?|-)){7} +}}the target region in main
// CHECK: device time copies to device from device variable
// CHECK-DAG: 10 40 KiB 0 bytes 'constant'
// CHECK-DAG: 20 40 KiB 40 KiB 'carried'
// CHECK-DAG: 20 40 KiB 40 KiB 'changed'
// CHECK-DAG: 2 4 KiB 4 KiB 'resident'
// CHECK-DAG: 'constant' went to the device 9 more times (36 KiB) {{.*}} at {{.*}}summary.c:[[#]]:1. One `target data`
// CHECK-DAG: 'carried' went to the device 9 more times (36 KiB)

#include "expect.h"

enum { kCount = 1024 };
static int constant[kCount], carried[kCount], changed[kCount], resident[kCount];

int main(void) {
  for (int round = 0; round < 10; round++) {
    changed[kCount - 1] += 1;
#pragma omp target map(to : constant) map(tofrom : carried, changed)
    {
      carried[0] += 1 + constant[0];
      changed[0] += 1;
    }
  }
#pragma omp target data map(tofrom : resident)
  for (int round = 0; round < 10; round++) {
#pragma omp target
    resident[0] += 1;
  }
  EXPECT_EQ(carried[0] + changed[0] + resident[0], 30);
  return finish();
}
