// Under --vendor-runtime the library is AMD's own, and the driver behind it is ours.
// REQUIRES: vendor-runtime
// RUN: %cc -D_GNU_SOURCE %s -o %t
// RUN: %sim --stats -- %witness %t the_library_is_amds > %t.out 2>&1
// RUN: FileCheck %s < %t.out
// CHECK: PASS
// CHECK: stats: dispatch
// CHECK: stats: driver-requests
// RUN: sed -n 's/^library //p' %t.out | xargs realpath | %if !conda-rocr %{ not %} grep -F %deps/rocr-6.3/lib/
//
// ROCr keeps little scratch memory for good, so a queue asks again for each launch that needs more.
// DEFINE: %{recurses} = %sim --stats --compute-units 10 -- %witness %t ten_recursive_kernels 2>&1 \
// DEFINE:   | FileCheck %s --check-prefix=SCRATCH
// RUN: %if gantry-runtime %{ %{recurses} -DN=10 %}
// RUN: %if gantry-runtime && conda-rocr %{ env HSA_SCRATCH_SINGLE_LIMIT=400000000 %{recurses} -DN=1 %}
// SCRATCH: stats: scratch-requests [[N]]{{$}}
//
// ROCr's other ways to copy, to wait and to lock.
// RUN: env HSA_ENABLE_SDMA=0 %run %t data_goes_there_and_back
// RUN: env HSA_ENABLE_INTERRUPT=0 %run %t data_goes_there_and_back
// RUN: env HSA_USE_SVM=0 %run %t data_goes_there_and_back
// RUN: %sim --devices 2 --no-peer-access -- %witness %t data_goes_there_and_back

#include <dlfcn.h>

#include "device_memory.h"

static void the_library_is_amds(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT(!on_host);

  // The stand-in has no calls for sharing memory between processes.
  void* library = dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD);
  Dl_info place;
  if (EXPECT(library != NULL && dladdr(dlsym(library, "hsa_amd_ipc_memory_create"), &place))) {
    printf("library %s\n", place.dli_fname);
  }
}

__attribute__((noinline)) static unsigned descend(unsigned depth) {
  return depth > 0 ? descend(depth - 1) * 3 ^ depth : 0;
}

static void ten_recursive_kernels(void) {
  for (int round = 0; round < 10; round++) {
    unsigned value = 2;
#pragma omp target map(tofrom : value)
    value = descend(value);
    EXPECT_EQ(value, descend(2));
  }
}

static void data_goes_there_and_back(void) {
  enum { kCount = 300000 };
  const size_t bytes = kCount * sizeof(int);
  const int last = omp_get_num_devices() - 1;
  int* values = malloc(bytes);
  int* first_copy = omp_target_alloc(bytes, 0);
  int* last_copy = omp_target_alloc(bytes, last);
  count_from(0, values, kCount);
  EXPECT(llvm_omp_target_lock_mem(values, bytes, 0) != NULL);
  upload(first_copy, values, bytes);
  llvm_omp_target_unlock_mem(values, 0);
#pragma omp target is_device_ptr(first_copy)
  first_copy[7] = -7;
  EXPECT_EQ(omp_target_memcpy(last_copy, first_copy, bytes, 0, 0, last, 0), 0);
  memset(values, 0, bytes);
  EXPECT_EQ(omp_target_memcpy(values, last_copy, bytes, 0, 0, HOST, last), 0);
  EXPECT_EACH(i, kCount, values[i], i == 7 ? -7 : i);
  omp_target_free(first_copy, 0);
  omp_target_free(last_copy, last);
  free(values);
}

int main(int argc, char** argv) {
  CASE(the_library_is_amds);
  CASE(ten_recursive_kernels);
  CASE(data_goes_there_and_back);
  return finish();
}
