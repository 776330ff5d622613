// Only the parent runs a driver's exit handlers, which in a child could wait for ever.
// RUN: %cc %s -o %t
// RUN: env OPENCL_LAYERS=%build/test/opencl-disguise.so DISGUISE=farewell %run %t \
// RUN:   | FileCheck %s --implicit-check-not=farewell
// CHECK: PASS
// CHECK: farewell

#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

int main(void) {
  int on_device = 0, status = 1;
#pragma omp target map(on_device)
  on_device = !omp_is_initial_device();
  if (fork() == 0) {
    exit(0);
  }
  wait(&status);
  EXPECT(on_device && status == 0);
  return finish();
}
