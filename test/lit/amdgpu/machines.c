// Kinds of machine: XNACK, APUs, GPUs that cannot reach each other, and old or real releases of
// ROCr.
// REQUIRES: strict-simulator
// RUN: %cc %s -o %t

// Maps skip their copies only with XNACK, and then on an APU or when the user asks.
// DEFINE: %{copies} = %witness %t maps | FileCheck %s --check-prefix=MAPS -DHOW=copied
// DEFINE: %{shares} = %witness %t maps | FileCheck %s --check-prefix=MAPS -DHOW=shared
// RUN: %sim -- %{copies}
// RUN: env OMPX_APU_MAPS=1 %sim -- %{copies}
// RUN: env HSA_XNACK=1 %sim -- %{copies}
// RUN: env HSA_XNACK=1 OMPX_APU_MAPS=1 %sim -- %if radeon %{ %{copies} %} %else %{ %{shares} %}
// RUN: %if gfx942 %{ %sim --apu -- %{copies} %}
// RUN: %if gfx942 %{ env HSA_XNACK=1 %sim --apu -- %{shares} %}
// MAPS: mapped memory is [[HOW]]

// Each of the two allocations is opened to the other GPU once, or else the bytes pass the host.
// RUN: %sim --devices 2 --stats -- %witness %t between_devices 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PEERS -DN=12
// RUN: %sim --devices 2 --stats --no-peer-access -- %witness %t between_devices 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PEERS -DN=22
// PEERS: stats: copy [[N]]{{$}}
// RUN: %sim --devices 2 -- %witness %t globals_between_devices

// ROCr 5.2 lacks a choice of engines, and an attribute that tells an APU.
// RUN: env LIBOMPTARGET_AMDGPU_USE_MULTIPLE_SDMA_ENGINES=1 \
// RUN:   %sim --devices 2 --old-rocr -- %witness %t 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: USE_MULTIPLE_SDMA_ENGINES has no effect
// RUN: %if gfx942 %{ env HSA_XNACK=1 %sim --old-rocr --apu -- %{shares} %}
// RUN: env HSA_XNACK=1 %sim --old-rocr -- %{copies}

// Locked memory is fine-grained, as pinned memory is.
// RUN: %sim --stats -- %witness %t locks 2>&1 | FileCheck %s --check-prefix=LOCK
// LOCK: stats: hsa_amd_memory_lock_to_pool 1

// The system's own ROCr, with no GPU to show, is no error.
// RUN: env ROCR_VISIBLE_DEVICES= OMP_TARGET_OFFLOAD=default %witness %t on_the_host

#include "device_memory.h"

enum { kCount = 1000 };

int declared[kCount];
#pragma omp declare target to(declared)

static void maps(void) {
  int value = 1;
  int* seen = NULL;
#pragma omp target map(tofrom : value) map(from : seen)
  {
    value += 1;
    seen = &value;
  }
  EXPECT_EQ(value, 2);
  printf("mapped memory is %s\n", seen == &value ? "shared" : "copied");
}

static void between_devices(void) {
  const int host = omp_get_initial_device();
  int values[kCount] = {[kCount - 1] = 7};
  int result[kCount] = {0};
  void* first = omp_target_alloc(sizeof values, 0);
  void* second = omp_target_alloc(sizeof values, 1);
  omp_target_memcpy(first, values, sizeof values, 0, 0, 0, host);
  for (int round = 0; round < 10; round++) {
    EXPECT_EQ(omp_target_memcpy(second, first, sizeof values, 0, 0, 1, 0), 0);
  }
  omp_target_memcpy(result, second, sizeof values, 0, 0, host, 1);
  EXPECT_EQ(result[kCount - 1], 7);
}

// ROCr cannot open a module's memory to another GPU.
static void globals_between_devices(void) {
#pragma omp target device(0)
  declared[kCount - 1] = 9;
  EXPECT_EQ(omp_target_memcpy(omp_get_mapped_ptr(declared, 1), omp_get_mapped_ptr(declared, 0),
                              sizeof declared, 0, 0, 1, 0),
            0);
#pragma omp target update from(declared) device(1)
  EXPECT_EQ(declared[kCount - 1], 9);
}

static void locks(void) {
  EXPECT(llvm_omp_target_lock_mem(declared, sizeof declared, 0) != NULL);
  llvm_omp_target_unlock_mem(declared, 0);
}

static void on_the_host(void) {
  int on_host = 0;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT_EQ(on_host, omp_get_num_devices() == 0);
}

int main(int argc, char** argv) {
  CASE(maps);
  CASE(between_devices);
  CASE(globals_between_devices);
  CASE(locks);
  CASE(on_the_host);
  return finish();
}
