// GANTRY_CHECK=1 names the program's own line, and nothing of the library's.
//
// RUN: %hipcc -gline-tables-only %s -o %t
// RUN: env GANTRY_CHECK=1 %run %t 2>&1 | FileCheck %s --implicit-check-not="never released"

#include "hip_checks.h"

__global__ void store(int* cell) {
  *cell = 7;
}

int main() {
  DeviceArray<int> released(1);
  store<<<1, 1>>>(released.data);
  EXPECT_EQ(released.read()[0], 7);
  void* leaked = nullptr;
  // CHECK: never released: the 9000 bytes {{.*}}leaks.hip:[[#@LINE+1]], in main
  const hipError_t error = hipMalloc(&leaked, 9000);
  EXPECT_HIP(error);
  return finish();
}
