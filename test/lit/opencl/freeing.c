// A running kernel has all SVM on its list, so none goes back to the driver before it ends.
// RUN: %cc -pthread %s -o %t
// RUN: env OPENCL_LAYERS=%build/test/opencl-disguise.so DISGUISE=freed GANTRY_OPENCL_ALLOC=svm \
// RUN:   LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 %run %t | FileCheck %s
// CHECK: the kernel runs
// CHECK-NEXT: it may end
// CHECK: freed
// CHECK: PASS

#include "latch.h"

int main(void) {
  Latch* latch = make_latch(false);
  void* unused = omp_target_alloc(64 << 20, DEVICE);
#pragma omp target nowait is_device_ptr(latch)
  wait_at(latch);
  wait_until_reached(latch);
  puts("the kernel runs");
  omp_target_free(unused, DEVICE);
  puts("it may end");
  latch->is_open = 1;
#pragma omp taskwait
  EXPECT(omp_target_alloc(128 << 20, DEVICE) != NULL);
  free_latch(latch);
  return finish();
}
