// A region that has no image runs on the host only if the device holds nothing that it could use.
// UNSUPPORTED: stock-library
// These are our messages.
// RUN: %cc -gline-tables-only %s -o %t
// RUN: %cc -gline-tables-only -DVARIABLE %s -o %t.variable
// DEFINE: %{may_fall_back} = env OMP_TARGET_OFFLOAD=default
// RUN: %{may_fall_back} %run %t unrelated 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: %{may_fall_back} not --crash %run %t mapped 2>&1 | FileCheck %s --check-prefixes=STOPS,MAPPED
// RUN: %{may_fall_back} not --crash %run %t pointer 2>&1 | FileCheck %s --check-prefixes=STOPS,MAPPED
// RUN: %{may_fall_back} not --crash %run %t allocated 2>&1 | FileCheck %s --check-prefixes=STOPS,ALLOCATED
// RUN: %{may_fall_back} not --crash %run %t.variable unrelated 2>&1 | FileCheck %s --check-prefixes=STOPS,VARIABLE
// HOST: gantry: warning: no device can run a construct, so it runs on the host
// HOST: the region was left to the host
// STOPS: gantry: error: this construct has no image for device 0 {{.*}}, and cannot run on the host instead, because that device holds
// MAPPED-SAME: 'values' (16 bytes at {{.*}}), mapped at {{.*}}data_left_behind.c
// ALLOCATED-SAME: the memory at 0x
// VARIABLE-SAME: the declare target variable 'declared'
// STOPS-SAME: no registered image holds the region

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef VARIABLE
int declared = 1;
#pragma omp declare target to(declared)
#endif

typedef struct {
  uint32_t version, count;
  void **bases, **begins;
  int64_t *sizes, *types;
  void *names, *mappers;
  uint64_t trip_count, flags;
  uint32_t teams[3], threads[3], shared_bytes;
} Arguments;

int __tgt_target_kernel(void* where, int64_t device, int32_t teams, int32_t threads, void* key,
                        Arguments* arguments);

// As the compiler would call for a region of an object whose kernels were not linked.
static void launch_without_image(void* item, int64_t bytes, int64_t type) {
  static char key;
  Arguments arguments = {3, 1, &item, &item, &bytes, &type};
  if (__tgt_target_kernel(NULL, -1, -1, 0, &key, &arguments) != 0) {
    puts("the region was left to the host");
  }
}

int main(int argc, char** argv) {
  enum { kToFrom = 0x23, kPointer = 0x220, kDevicePointer = 0x120 };
  int values[4] = {0}, other = 0;
#pragma omp target data map(values)
  {
#pragma omp target
    values[0] = 1;
    if (strcmp(argv[1], "unrelated") == 0) {
      launch_without_image(&other, sizeof other, kToFrom);
    } else if (strcmp(argv[1], "mapped") == 0) {
      launch_without_image(&values[1], sizeof(int), kToFrom);
    } else if (strcmp(argv[1], "pointer") == 0) {
      launch_without_image(values, 0, kPointer);
    } else {
      launch_without_image(omp_target_alloc(64, 0), sizeof(void*), kDevicePointer);
    }
  }
  return values[0] == 1 ? 0 : 1;
}
