// The address that locking returns is one that the device can use, for as long as the lock lasts.
// REQUIRES: gpu, gantry-library
// UNSUPPORTED: wrap-minimal
// RUN: %cc %if level_zero %{ -DCANNOT_PIN %} %s -o %t && %run %t
// RUN: %if level_zero %{ not --crash %run %t a_kernel_is_given_it 2>&1 | FileCheck %s %}
// CHECK: gantry: error: {{.*}} is locked host memory, which this device's kernels cannot reach
// RUN: %if amdgpu && strict-simulator %{ %sim --devices 2 --svm -- %witness %t %}
// RUN: %if vendor-runtime %{ env HSA_USE_SVM=0 %run %t %}

#include <sys/mman.h>

#include "device_memory.h"

enum { kPage = 4096, kCount = 11 * kPage / sizeof(int), kBytes = kCount * sizeof(int) };

// As much again follows it, which is never locked.
static int* new_block(void) {
  int* block = mmap(NULL, 2 * kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  count_from(1, block, kCount);
  return block;
}

static void check_copy_and_kernel(int* locked, int device) {
  int* on_device = omp_target_alloc(kBytes, device);
  int sum = 0;
  EXPECT_EQ(omp_target_memcpy(on_device, locked, kBytes, 0, 0, device, device), 0);
#ifdef CANNOT_PIN
  // Only copies can use the address, so the kernel reads the copy.
  EXPECT_EQ(omp_target_memcpy(locked, on_device, sizeof(int), 0, sizeof(int), device, device), 0);
  EXPECT_EQ(locked[0], 2);
  locked = on_device;
#endif
#pragma omp target device(device) is_device_ptr(on_device, locked) map(from : sum)
  sum = on_device[kCount - 1] + locked[1];
  EXPECT_EQ(sum, kCount + 2);
  omp_target_free(on_device, device);
}

static void it_is_the_devices(void) {
  int* block = new_block();
  check_copy_and_kernel(llvm_omp_target_lock_mem(block, kBytes, DEVICE), DEVICE);
  llvm_omp_target_unlock_mem(block, DEVICE);
}

static void a_kernel_is_given_it(void) {
  int* locked = llvm_omp_target_lock_mem(new_block(), kBytes, DEVICE);
#pragma omp target device(DEVICE) is_device_ptr(locked)
  locked[0] = 0;
}

static void what_follows_it_is_not(void) {
  SKIP_IF(omp_target_is_accessible(new_block(), kBytes, DEVICE), "it reaches all host memory");
  int* block = new_block();
  int* on_device = omp_target_alloc(2 * kBytes, DEVICE);
  void* locked = llvm_omp_target_lock_mem(block, kBytes, DEVICE);
  EXPECT(omp_target_memcpy(on_device, locked, kBytes + 1, 0, 0, DEVICE, DEVICE) != 0);
  llvm_omp_target_unlock_mem(block, DEVICE);
  omp_target_free(on_device, DEVICE);
}

static void each_devices_lock_lasts_by_itself(void) {
  SKIP_IF(omp_get_num_devices() < 2, "there is one device");
  int* block = new_block();
  EXPECT(llvm_omp_target_lock_mem(block, kBytes, 0) != NULL);
  int* locked = llvm_omp_target_lock_mem(block, kBytes, 1);
  llvm_omp_target_unlock_mem(block, 0);
  check_copy_and_kernel(locked, 1);
  llvm_omp_target_unlock_mem(block, 1);
}

int main(int argc, char** argv) {
  CASE(it_is_the_devices);
#ifdef CANNOT_PIN
  if (argc > 1) {
    CASE(a_kernel_is_given_it);
  }
#endif
  CASE(what_follows_it_is_not);
  CASE(each_devices_lock_lasts_by_itself);
  return finish();
}
