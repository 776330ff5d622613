// Waits are put off through a shared library's own exports, unless another function takes the name.
// REQUIRES: gpu
// UNSUPPORTED: O0, one-apu, two-apus, wrapped, cpu-driver
// RUN: %cc -g -fPIC -shared %S/inputs/library.c -o %t.so
// RUN: %cc %s %t.so -o %t && env GANTRY_LOG=trace %run %t 2>&1 | FileCheck %s -DCOUNT=6
// RUN: %cc -DINTERPOSES %s %S/inputs/onlooker.c %t.so -o %t.other -pthread
// RUN: env GANTRY_LOG=trace %run %t.other 2>&1 | FileCheck %s -DCOUNT=1
// CHECK: wait for [[COUNT]] deferred constructs
// CHECK: PASS

#include "device_memory.h"

void run_steps(int* counter, int* sum, int rounds);

#ifdef INTERPOSES
int look_at(const int* on_device);

void step(int* counter, int* sum) {
  *sum += look_at(counter);
}

enum { kSum = 10 + 20 + 30, kCount = 30 };
#else
enum { kSum = 3, kCount = 33 };
#endif

int main(void) {
  int* counter = omp_target_alloc(sizeof(int), DEVICE);
  int count = 0;
  upload(counter, &count, sizeof count);
  int sum = 0;
  run_steps(counter, &sum, 3);
  EXPECT_EQ(sum, kSum);
  download(&count, counter, sizeof count);
  EXPECT_EQ(count, kCount);
  omp_target_free(counter, DEVICE);
  return finish();
}
