// Launches that are not those of clang 19 or 22 for OpenMP.
// UNSUPPORTED: stock-library
// Stock 19 has no CUDA-style launch.
// RUN: %cc %s -o %t && %run %t a_cuda_style_launch_takes_a_struct
//
// RUN: env VERSION=2 not --crash %run %t another_version 2>&1 | FileCheck %s -DAGE=older
// RUN: env VERSION=4 not --crash %run %t another_version 2>&1 | FileCheck %s -DAGE=newer
// CHECK: kernel arguments of version {{[24]}}, from a compiler [[AGE]] than clang

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

#include "device_memory.h"
#include "expect.h"

typedef struct {
  unsigned x, y, z;
} Dim3;

typedef int Launch(void*, int64_t, int32_t, int32_t, void*, void*);

unsigned __llvmPushCallConfiguration(Dim3, Dim3, size_t, void*);
unsigned __llvmPopCallConfiguration(Dim3*, Dim3*, size_t*, void**);
unsigned llvmLaunchKernel(void*, Dim3, Dim3, void*, size_t, void*);

static void* last_key;

// Learns the key by which the compiler names a kernel.
int __tgt_target_kernel(void* where, int64_t device, int32_t teams, int32_t threads, void* key,
                        void* arguments) {
  last_key = key;
  return ((Launch*)dlsym(RTLD_NEXT, "__tgt_target_kernel"))(where, device, teams, threads, key,
                                                            arguments);
}

// The kernel takes a launch environment first, so the test passes a null one itself.
static void a_cuda_style_launch_takes_a_struct(void) {
  SKIP_IF(!has_feature("cuda"), "only the CUDA driver takes a struct of parameters apart");
  int value = 1;
#pragma omp target data map(value)
  {
#pragma omp target parallel num_threads(1) map(value)
    value += 10;
    void* parameters[] = {NULL, device_address(&value)};
    struct {
      size_t bytes;
      void* data;
    } packed = {sizeof parameters, parameters};
    Dim3 grid, block;
    size_t shared;
    void* stream;
    __llvmPushCallConfiguration((Dim3){1, 1, 1}, (Dim3){1, 1, 1}, 0, NULL);
    __llvmPopCallConfiguration(&grid, &block, &shared, &stream);
    EXPECT_EQ(llvmLaunchKernel(last_key, grid, block, &packed, shared, stream), 0);
  }
  EXPECT_EQ(value, 21);
}

static void another_version(void) {
  int value = 1;
#pragma omp target map(value)
  value += 10;
  uint32_t arguments[32] = {atoi(getenv("VERSION"))};
  __tgt_target_kernel(NULL, -1, 1, 1, last_key, arguments);
}

int main(int argc, char** argv) {
  CASE(a_cuda_style_launch_takes_a_struct);
  CASE(another_version);
  return finish();
}
