// OpenMP has no initialisation call. Device routines work in a program with no target region, even
// before the compiler's start-up code has registered an image.
// RUN: %cc %s -Wno-prio-ctor-dtor -o %t && %run %t
// NO-KERNEL: the program has none.
//
// Stock crashes.
// UNSUPPORTED: stock-library

#include "device_memory.h"

static int devices_at_first;

static void use_every_device(void) {
  int count = omp_get_num_devices();
  EXPECT(count >= 1);
  EXPECT_EQ(HOST, count);

  for (int device = 0; device <= count; device++) {
    int sent = 500 + device, received = 0;
    void* buffer = omp_target_alloc(sizeof sent, device);
    EXPECT(buffer != NULL);
    EXPECT_EQ(omp_target_memcpy(buffer, &sent, sizeof sent, 0, 0, device, HOST), 0);
    EXPECT_EQ(omp_target_memcpy(&received, buffer, sizeof sent, 0, 0, HOST, device), 0);
    EXPECT_EQ(received, sent);
    EXPECT_EQ(omp_target_is_present(&sent, device) != 0, device == count);
    omp_target_free(buffer, device);
  }
}

// Images are registered at priority 101.
__attribute__((constructor(100))) static void before_registration(void) {
  use_every_device();
  devices_at_first = omp_get_num_devices();
}

int main(void) {
  use_every_device();
  EXPECT_EQ(omp_get_num_devices(), devices_at_first);
  return finish();
}
