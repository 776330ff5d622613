// The entry points that clang 19 and 22 do not emit for OpenMP reach the same machinery.
// UNSUPPORTED: stock-library
// Stock 19 has no CUDA-style launch.
// RUN: %cc %s -o %t && %run %t 2>&1 | FileCheck %s

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

#include "device_memory.h"
#include "expect.h"

typedef struct {
  unsigned x, y, z;
} Dim3;

typedef int Launch(void*, int64_t, int32_t, int32_t, void*, void*);

void __tgt_target_data_begin(int64_t, int32_t, void**, void**, int64_t*, int64_t*);
void __tgt_target_data_end_nowait(int64_t, int32_t, void**, void**, int64_t*, int64_t*, int32_t,
                                  void*, int32_t, void*);
int __tgt_target(int64_t, void*, int32_t, void**, void**, int64_t*, int64_t*);
int __tgt_activate_record_replay(int64_t, uint64_t, void*, bool, bool, uint64_t*);
unsigned __llvmPushCallConfiguration(Dim3, Dim3, size_t, void*);
unsigned __llvmPopCallConfiguration(Dim3*, Dim3*, size_t*, void**);
unsigned llvmLaunchKernel(void*, Dim3, Dim3, void*, size_t, void*);

enum { kTo = 0x1, kFrom = 0x2, kParameter = 0x20, kLiteral = 0x100 };

static void* last_key;

// Learns the key by which the compiler names a kernel.
int __tgt_target_kernel(void* where, int64_t device, int32_t teams, int32_t threads, void* key,
                        void* arguments) {
  last_key = key;
  return ((Launch*)dlsym(RTLD_NEXT, "__tgt_target_kernel"))(where, device, teams, threads, key,
                                                            arguments);
}

// These forms have no hidden first argument, so the tests pass a null one themselves.
static void data_and_regions_without_names(void) {
  int value = 1;
#pragma omp target map(value)
  value += 10;

  void* addresses[] = {NULL, &value};
  int64_t sizes[] = {sizeof(void*), sizeof value};
  __tgt_target_data_begin(-1, 1, &addresses[1], &addresses[1], &sizes[1], (int64_t[]){kTo});
  int64_t types[] = {kParameter | kLiteral, kParameter | kTo | kFrom};
  EXPECT_EQ(__tgt_target(-1, last_key, 2, addresses, addresses, sizes, types), 0);
  EXPECT_EQ(value, 11);
  __tgt_target_data_end_nowait(-1, 1, &addresses[1], &addresses[1], &sizes[1], (int64_t[]){kFrom},
                               0, NULL, 0, NULL);
  EXPECT_EQ(value, 21);
}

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

static void record_and_replay_is_refused(void) {
  uint64_t offset = 0;
  // CHECK: gantry: error: __tgt_activate_record_replay: Gantry cannot record or replay kernels
  EXPECT(__tgt_activate_record_replay(0, 1024, NULL, true, false, &offset) != 0);
}

int main(int argc, char** argv) {
  CASE(data_and_regions_without_names);
  CASE(a_cuda_style_launch_takes_a_struct);
  CASE(record_and_replay_is_refused);
  return finish();
}
