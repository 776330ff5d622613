// OMP_TARGET_OFFLOAD and OMP_DEFAULT_DEVICE decide where a region runs.
// RUN: %cc %s -o %t
// RUN: %run %t | FileCheck %s --check-prefix=DEVICE
// RUN: env -u OMP_TARGET_OFFLOAD -u GANTRY_PLUGINS %run %t | FileCheck %s --check-prefix=DEVICE
// RUN: env OMP_TARGET_OFFLOAD=Default %run %t | FileCheck %s --check-prefix=DEVICE
// DEVICE: ran on a device; data went to device 0; result 1
//
// Disabled, the host is the only device. Stock still counts the others.
// RUN: env OMP_TARGET_OFFLOAD=disabled %run %t \
// RUN:   | FileCheck %s --check-prefix=DISABLED -DCOUNT=%if gantry-library %{0%} %else %{''%}
// DISABLED: ran on the host; data went to device -1; result 2; [[COUNT]]
//
// RUN: %if several-devices %{ env OMP_DEFAULT_DEVICE=1 %run %t | FileCheck %s --check-prefix=SECOND %}
// SECOND: ran on a device; data went to device 1; result 1
//
// The host is a valid choice even when offloading is mandatory.
// RUN: env OMP_DEFAULT_DEVICE=$(%run %t | awk '{ print $(NF - 1) }') %run %t | FileCheck %s --check-prefix=HOST
// HOST: ran on the host; data went to device -1; result 2; {{[1-9][0-9]*}} devices
//
// RUN: if env OMP_DEFAULT_DEVICE=99 %run %t > %t.out 2>&1; then exit 1; fi
// RUN: not grep 'ran on' %t.out

#include <omp.h>
#include <stdio.h>

int main(void) {
  int on_host = -1, holder = -1, result = 1;
#pragma omp target data map(to : result)
  {
    for (int device = 0; device < omp_get_num_devices(); device++) {
      holder = omp_target_is_present(&result, device) ? device : holder;
    }
#pragma omp target map(from : on_host) map(alloc : result)
    {
      on_host = omp_is_initial_device();
      result = 2;
    }
  }
  printf("ran on %s; data went to device %d; result %d; %d devices\n",
         on_host ? "the host" : "a device", holder, result, omp_get_num_devices());
  return 0;
}
