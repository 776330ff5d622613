// ROCr reports one page fault to a process, and does not say whose work made it.
// RUN: %cc %s -o %t && cd %build/test/kernels
//
// A program that uses the C API survives a fault of its own, but no AMD device does.
// RUN: %sim --devices 3 -- %witness %t every_device_is_lost
//
// Where another library has queues, its waits would never end, so ROCr must end the program.
// RUN: %cached %clang -O2 -nogpulib -cl-no-stdinc --target=amdgcn-amd-amdhsa -mcpu=%arch \
// RUN:   -mcode-object-version=5 %examples/interop/triple.cl -o %t.image
// RUN: %cc -DWITH_HSA -I%examples/interop %s %examples/interop/hsa.c -lhsa-runtime64 -o %t.hsa
// DEFINE: %{ends} = env IMAGE=%t.image not --crash %run
// DEFINE: %{says} = 2>&1 | FileCheck %s --check-prefixes=ROCR,
// RUN: %{ends} %t.hsa another_librarys_kernel_faults %{says}THEIRS
// RUN: %{ends} %t.hsa our_kernel_faults_beside_its_queue %{says}OURS
// One that opens ROCr as we do is known only by our having had nothing to do.
// RUN: %if vendor-runtime %{ %{ends} %t another_librarys_copy_faults %{says}THEIRS %}
// THEIRS: gantry: error: amdgpu: a memory fault in another library's work: address 0x7000
// OURS: gantry: error: amdgpu: a memory fault in kernel 'add': address 0x7000
// ROCR: {{Memory access fault by GPU node-1|no system event handler accepted}}

#include <dlfcn.h>
#include <hsa/hsa_ext_amd.h>
#include <unistd.h>

#include "api.h"
#include "conformance_image.h"

static int* const kNowhere = (int*)0x7000;

static void run_a_region(int device) {
  int on_host = 1;
#pragma omp target device(device) map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT(!on_host);
}

static gantry_kernel_handle kernel_on(int device) {
  gantry_module_handle module;
  gantry_kernel_handle kernel;
  EXPECT_OK(gantry_module_load_file(conformance_image(), &module));
  EXPECT_OK(gantry_module_get_kernel(module, device, "add", &kernel));
  return kernel;
}

static gantry_error_code write_to_nowhere(gantry_kernel_handle kernel) {
  long one = 1;
  gantry_argument arguments[] = {GANTRY_ARGUMENT(kNowhere), GANTRY_ARGUMENT(kNowhere),
                                 GANTRY_ARGUMENT(one), GANTRY_ARGUMENT(one)};
  return gantry_kernel_launch(kernel, &(gantry_grid){{1}, {1}}, arguments, 4, NULL);
}

// The third device is opened only afterwards.
static void every_device_is_lost(void) {
  run_a_region(0);
  const gantry_kernel_handle second = kernel_on(1);
  gantry_stream_handle stream;
  EXPECT_FAILS(write_to_nowhere(kernel_on(0)), DEVICE_LOST, "a memory fault in kernel 'add'");
  EXPECT_FAILS(write_to_nowhere(second), DEVICE_LOST, "would not report a second");
  EXPECT_FAILS(gantry_stream_create(2, &stream), DEVICE_LOST, "would not report a second");
}

// As a library's own wait would, which nothing ends.
static void wait_for_ever(void) {
  while (true) {
    pause();
  }
}

static void another_librarys_copy_faults(void) {
  run_a_region(0);
  void* rocr = dlopen("libhsa-runtime64.so.1", RTLD_LAZY);
  __typeof__(hsa_signal_create)* create = dlsym(rocr, "hsa_signal_create");
  __typeof__(hsa_amd_memory_async_copy)* copy = dlsym(rocr, "hsa_amd_memory_async_copy");
  hsa_agent_t gpu;
  hsa_signal_t done;
  EXPECT_OK(gantry_device_get_native(0, GANTRY_NATIVE_DEVICE, (void**)&gpu));
  EXPECT_EQ(create(1, 0, NULL, &done), 0);
  EXPECT_EQ(copy(kNowhere, gpu, omp_target_alloc(4, 0), gpu, 4, 0, NULL, done), 0);
  wait_for_ever();
}

#ifdef WITH_HSA
#include "native.h"

static void start_the_other_library(void) {
  static char image[1 << 16];
  run_a_region(0);
  native_start(0, image, fread(image, 1, sizeof image, fopen(getenv("IMAGE"), "rb")));
}

static void another_librarys_kernel_faults(void) {
  start_the_other_library();
  native_triple(NULL, kNowhere, 1);
  wait_for_ever();
}

static void our_kernel_faults_beside_its_queue(void) {
  start_the_other_library();
  write_to_nowhere(kernel_on(0));
  wait_for_ever();
}
#endif

int main(int argc, char** argv) {
  CASE(every_device_is_lost);
  CASE(another_librarys_copy_faults);
#ifdef WITH_HSA
  CASE(another_librarys_kernel_faults);
  CASE(our_kernel_faults_beside_its_queue);
#endif
  return finish();
}
