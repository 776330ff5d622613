// What a user is told when the driver refuses an image or loses the device.
// REQUIRES: simulator
// UNSUPPORTED: wrapped
// RUN: %cc -gline-tables-only %s -o %t && %run %t
//
// A new driver emulates double precision on Arc A, and on no other GPU that lacks it.
// RUN: %sim --arch dg2 --driver new -- %witness %t
// RUN: not --crash %sim --arch dg2 --driver old -- %witness %t 2>&1 | FileCheck %s --check-prefix=BUILD
// RUN: not --crash %sim --arch tgllp -- %witness %t 2>&1 | FileCheck %s --check-prefix=BUILD
// BUILD: zeModuleCreate: ZE_RESULT_ERROR_MODULE_BUILD_FAILURE; the image uses double precision,
// BUILD-SAME: which this device lacks; the flags were '-cl-std=CL2.0 {{.*}}'; the build log follows
// BUILD-NEXT: {{[Dd]ouble}}
//
// RUN: not --crash %run %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: ZE_RESULT_ERROR_DEVICE_LOST: {{.*}} hang check ended it; kernel {{.*}}main{{.*}} was running

#include "expect.h"

int main(int argc, char** argv) {
  static double values[20000] = {1.5};
  if (argc > 1) {
    int* volatile nowhere = (int*)0x7000;
    int* address = nowhere;
#pragma omp target is_device_ptr(address)
    *address = 1;
  }
#pragma omp target map(tofrom : values)
  values[1] = values[0] * 3;
  EXPECT_NEAR(values[1], 4.5, 0);
  return finish();
}
