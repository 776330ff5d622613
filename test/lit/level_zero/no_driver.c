// The real loader with no driver behind it, and a driver with no GPU, give no device, and no error.
// REQUIRES: simulator
// UNSUPPORTED: wrapped, asan
// A loader that finds no driver leaks its own records.
// NO-KERNEL: there is no device.
// RUN: %cc %s -o %t
//
// The simulator picks the loader, which is then told of a driver that does not exist, and so looks
// for no other.
// DEFINE: %{bare} = %sim -- %witness env -u OMP_TARGET_OFFLOAD ZE_ENABLE_ALT_DRIVERS=%t.absent.so
// RUN: %{bare} %t 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=gantry
// NONE: gantry: warning: no device can run a construct, so it runs on the host
// NONE-NEXT: 0 devices; on the host
//
// RUN: %{bare} GANTRY_LOG=info %t 2>&1 | FileCheck %s
// CHECK: plugin level_zero is not used: the Level Zero loader found no GPU driver: zeInit: ZE_RESULT_ERROR_UNINITIALIZED
//
// RUN: not --crash %{bare} OMP_TARGET_OFFLOAD=mandatory %t 2>&1 | FileCheck %s --check-prefix=MANDATORY
// MANDATORY: error: {{.*}}mandatory
//
// RUN: %sim --devices 0 -- %witness env -u OMP_TARGET_OFFLOAD %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=gantry

#include <omp.h>
#include <stdio.h>

int main(void) {
  int on_host = 0;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  printf("%d devices; on %s\n", omp_get_num_devices(), on_host ? "the host" : "a device");
  return 0;
}
