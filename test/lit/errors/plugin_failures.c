// Whichever call of a plugin fails, the program gets a clear error or the right result.
// REQUIRES: wrapped
// RUN: %cc %s -o %t
// DEFINE: %{stops} = not --crash %run %t 2>&1 | FileCheck %s --implicit-check-not=result --check-prefix
//
// The allocator tries again after releasing its cache.
// RUN: env WRAPPER_FAIL=mem_alloc:1 %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry:
// CHECK: result 3
//
// A mapping that is left in pinned memory needs no copy; one that is not, does.
// RUN: %if host && wrap-staging %{ env WRAPPER_FAIL=copy:1+ GANTRY_IN_PLACE=always %run %t | FileCheck %s %}
// RUN: env WRAPPER_FAIL=copy:1+ GANTRY_IN_PLACE=never %{stops}=COPY
// COPY: gantry: error: {{.*}} failed on device 0
//
// RUN: env WRAPPER_FAIL=mem_alloc:1+ %{stops}=MEMORY
// MEMORY: gantry: error: {{.*}} failed on device 0 {{.*}} out of memory
// RUN: env WRAPPER_FAIL=device_open:1 %{stops}=OPEN
// OPEN: gantry: error: device 0 {{.*}} cannot be opened
// RUN: env WRAPPER_FAIL=module_load:1 %{stops}=LOAD
// LOAD: gantry: error: {{.*}} its image cannot be loaded
// RUN: env WRAPPER_FAIL=launch:1 %{stops}=LAUNCH
// LAUNCH: gantry: error: the target region in main, line {{[0-9]+}} failed on device 0
// RUN: env WRAPPER_FAIL=init:1 %{stops}=INIT
// INIT: gantry: warning: plugin {{.*}} is not used
// INIT: gantry: error: no device can run this construct
//
// A routine returns, and the fault is reported again by the next use of the device.
// RUN: env WRAPPER_FAIL=queue_poll:1 not --crash %run %t routine 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: gantry: error: omp_target_memcpy: from the host to device 0 {{.*}}): [[FAULT:.*]]
// LOST: the copy failed
// LOST: gantry: error: device 0 {{.*}}: [[FAULT]]

#include <omp.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int value = 1;
  if (argc > 1) {
    void* device = omp_target_alloc(sizeof value, 0);
    int failed = omp_target_memcpy(device, &value, sizeof value, 0, 0, 0, -1);
    printf("the copy %s\n", failed ? "failed" : "worked");
  }
#pragma omp target map(tofrom : value)
  value += 2;
  printf("result %d\n", value);
  return 0;
}
