// A routine that is given bad input names the cause, returns its failure value and harms nothing.
// UNSUPPORTED: stock-library
// Stock aborts or corrupts memory here.
// RUN: %cc %s -o %t && %run %t 2> %t.err
// RUN: FileCheck %s --implicit-check-not=gantry: < %t.err

#include <stdint.h>

#include "expect.h"

enum { kDevice = 0, kBad = 99, kCount = 16 };

static void bad_device_numbers(void) {
  int value = 5;
  // CHECK: gantry: error: omp_target_alloc: invalid device number 99: the devices are 0 to
  EXPECT(omp_target_alloc(8, kBad) == NULL);
  // CHECK: gantry: error: omp_target_alloc: invalid device number -7
  EXPECT(omp_target_alloc(8, -7) == NULL);
  // CHECK: gantry: error: omp_target_memcpy: invalid device number 99
  EXPECT(omp_target_memcpy(&value, &value, sizeof value, 0, 0, kBad, -1) != 0);
  // CHECK: gantry: error: omp_target_memcpy_async: invalid device number 99
  EXPECT(omp_target_memcpy_async(&value, &value, sizeof value, 0, 0, -1, kBad, 0, NULL) != 0);
  // CHECK: gantry: error: omp_target_is_present: invalid device number 99
  EXPECT_EQ(omp_target_is_present(&value, kBad), 0);
  // CHECK: gantry: error: omp_get_mapped_ptr: invalid device number 99
  EXPECT(omp_get_mapped_ptr(&value, kBad) == NULL);
  // CHECK: gantry: error: omp_target_associate_ptr: invalid device number 99
  EXPECT(omp_target_associate_ptr(&value, &value, sizeof value, 0, kBad) != 0);
  // CHECK: gantry: error: omp_target_free: invalid device number 99
  omp_target_free(&value, kBad);
}

static void bad_frees(void) {
  int local = 0;
  char* first = omp_target_alloc(64, kDevice);
  // CHECK: gantry: error: omp_target_free: device 0 {{.*}} was never allocated
  omp_target_free(&local, kDevice);
  // CHECK: gantry: error: omp_target_free: device 0 {{.*}} lies 8 bytes into one
  omp_target_free(first + 8, kDevice);
  // CHECK: gantry: error: omp_target_free: the host: {{.*}} was allocated on device 0
  omp_target_free(first, omp_get_initial_device());
  omp_target_free(first, kDevice);
  // CHECK: gantry: error: omp_target_free: device 0 {{.*}} already been freed (a double free)
  omp_target_free(first, kDevice);

  // Had the second free counted, these two would be one block.
  char* second = omp_target_alloc(64, kDevice);
  char* third = omp_target_alloc(64, kDevice);
  EXPECT(second != third);
  omp_target_free(second, kDevice);
  omp_target_free(third, kDevice);

#pragma omp target data map(to : local)
  // CHECK: gantry: error: omp_target_free: {{.*}} belongs to a mapping
  omp_target_free(omp_get_mapped_ptr(&local, kDevice), kDevice);
}

static void bad_copies(void) {
  int host[kCount] = {0};
  int* device = omp_target_alloc(sizeof host, kDevice);
  // CHECK: gantry: error: omp_target_memcpy: the destination is a null pointer
  EXPECT(omp_target_memcpy(NULL, host, sizeof host, 0, 0, kDevice, -1) != 0);
  // CHECK: gantry: error: omp_target_memcpy: the destination on device 0 {{.*}} run 4 bytes past the end
  EXPECT(omp_target_memcpy(device, host, sizeof host, 4, 0, kDevice, -1) != 0);
  // CHECK: gantry: error: omp_target_memset: {{.*}} run 1 bytes past the end
  EXPECT(omp_target_memset(device, 0, sizeof host + 1, kDevice) == NULL);

  const size_t volume[] = {2, 3}, offsets[] = {0, 2}, origin[] = {0, 0}, extents[] = {4, 4};
  // CHECK: gantry: error: omp_target_memcpy_rect: in dimension 1, 3 elements from 2 on do not fit in the destination's 4
  EXPECT(omp_target_memcpy_rect(device, host, sizeof(int), 2, volume, offsets, origin, extents,
                                extents, kDevice, -1) != 0);
  omp_target_free(device, kDevice);
  // CHECK: gantry: error: omp_target_memcpy: the source on device 0 {{.*}} has been freed
  EXPECT(omp_target_memcpy(host, device, sizeof host, 0, 0, -1, kDevice) != 0);
}

static void bad_associations(void) {
  int host[kCount];
  int* device = omp_target_alloc(2 * sizeof host, kDevice);
  // CHECK: gantry: error: omp_target_disassociate_ptr: {{.*}} was not associated
  EXPECT(omp_target_disassociate_ptr(host, kDevice) != 0);
  EXPECT_EQ(omp_target_associate_ptr(host, device, sizeof host, 0, kDevice), 0);
  // CHECK: gantry: error: omp_target_associate_ptr: {{.*}} the 64 bytes {{.*}} overlap the 64 bytes {{.*}} associated by
  EXPECT(omp_target_associate_ptr(host, device, sizeof host, sizeof host, kDevice) != 0);
  EXPECT(omp_get_mapped_ptr(host, kDevice) == device);
  EXPECT_EQ(omp_target_disassociate_ptr(host, kDevice), 0);
  omp_target_free(device, kDevice);
}

static void out_of_memory(void) {
  // CHECK: gantry: error: omp_target_alloc: device 0 {{.*}} out of memory: cannot allocate 128 TiB
  EXPECT(omp_target_alloc((size_t)1 << 47, kDevice) == NULL);
  // CHECK: gantry: error: omp_target_alloc: device 0 {{.*}} out of memory: cannot allocate 16 EiB
  EXPECT(omp_target_alloc(SIZE_MAX, kDevice) == NULL);
}

static void the_device_still_works(void) {
  int value = 1;
#pragma omp target map(tofrom : value)
  value += 2;
  EXPECT_EQ(value, 3);
}

int main(int argc, char** argv) {
  CASE(bad_device_numbers);
  CASE(bad_frees);
  CASE(bad_copies);
  CASE(bad_associations);
  CASE(out_of_memory);
  CASE(the_device_still_works);
  return finish();
}
