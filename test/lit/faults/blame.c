// A kernel that faults is reported with its name and its source line, whoever finds the fault.
// REQUIRES: gpu
// UNSUPPORTED: stock-library, amdgpu && !gfx90a && !gfx942 && !gfx1100, cuda && !sm_90, cpu-driver
// RUN: %cc -gline-tables-only %s -o %t && cd %build/test/kernels
// DEFINE: %{stops} = 2>&1 | grep '^gantry: error' | FileCheck %s --check-prefix
//
// RUN: not --crash %run %t alone %{stops}=ALONE --implicit-check-not=innocent
// RUN: not --crash %run %t deferred %{stops}=DEFERRED --implicit-check-not=innocent
// RUN: not --crash %run %t found_by_another %{stops}=ANOTHER --implicit-check-not={innocent,'update failed'}
// RUN: not --crash %run %t among_others %{stops}=AMONG --implicit-check-not='innocent, line {{[0-9]+}} failed'

#include "api.h"
#include "conformance_image.h"

static int* volatile nowhere = (int*)0x7000;

static void innocent(void) {
  int value = 0;
#pragma omp target map(value)
  value += 1;
}

static void alone(void) {
  innocent();
  int* address = nowhere;
  // ALONE: blame.c:[[@LINE+2]]:{{[0-9]+}}: the target region in alone, line [[@LINE+2]] failed on device 0
  // ALONE-SAME: '__omp_offloading_{{[^']*}}_alone_l[[@LINE+1]]'
#pragma omp target is_device_ptr(address)
  *address = 1;
}

static void deferred(void) {
  innocent();
  int* address = nowhere;
  // DEFERRED: blame.c:[[@LINE+2]]:{{[0-9]+}}: the target region in deferred, line [[@LINE+2]] failed on device 0
  // DEFERRED-SAME: '__omp_offloading_{{[^']*}}_deferred_l[[@LINE+1]]'
#pragma omp target nowait is_device_ptr(address)
  *address = 1;
#pragma omp taskwait
}

// Nobody waits for the stream, so copies go on until one of them meets the fault.
static void found_by_another(void) {
  innocent();
  gantry_module_handle module;
  gantry_kernel_handle kernel;
  gantry_stream_handle stream;
  EXPECT_OK(gantry_module_load_file(conformance_image(), &module));
  EXPECT_OK(gantry_module_get_kernel(module, DEVICE, "add", &kernel));
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  int* address = nowhere;
  long one = 1;
  gantry_argument arguments[] = {GANTRY_ARGUMENT(address), GANTRY_ARGUMENT(address),
                                 GANTRY_ARGUMENT(one), GANTRY_ARGUMENT(one)};
  static int data[1 << 16];
#pragma omp target enter data map(alloc : data)
  EXPECT_OK(gantry_kernel_launch(kernel, &(gantry_grid){{1}, {1}}, arguments, 4, &stream));
  for (const double start = omp_get_wtime(); omp_get_wtime() < start + 1;) {
#pragma omp target update to(data)
  }
  EXPECT_FAILS(gantry_stream_synchronize(stream), DEVICE_LOST, "kernel 'add'");
  // ANOTHER: kernel 'add'
#pragma omp target update to(data)
}

// Only AMD says which of several kernels it was. Elsewhere all of them are named.
static void among_others(void) {
  innocent();
  int* address = nowhere;
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 0) {
    // AMONG: '__omp_offloading_{{[^']*}}_among_others_l[[@LINE+1]]'
#pragma omp target is_device_ptr(address)
    *address = 1;
  } else {
    while (true) {
      innocent();
    }
  }
}

int main(int argc, char** argv) {
  CASE(alone);
  CASE(deferred);
  CASE(found_by_another);
  CASE(among_others);
  return finish();
}
