// What goes wrong on the GPU or in ROCr ends the program with a message that names the cause.
// RUN: %cc -gline-tables-only %s -o %t && %run %t works

// RUN: not --crash %run %t traps 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: a queue fault in kernel '__omp_offloading_{{.*}}_traps_l{{[0-9]+}}': HSA_STATUS_ERROR_EXCEPTION

// RUN: not --crash %run %t writes_to_nowhere 2>&1 | FileCheck %s --check-prefix=PAGE
// PAGE: a memory fault in kernel '{{[^']*}}_writes_to_nowhere_l{{[0-9]+}}': address 0x7000 is not mapped

// The kernel behind a failed copy never starts, and nothing wakes the host.
// DEFINE: %{fails} = -- %witness %t works 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: %if strict-simulator %{ env GANTRY_IN_PLACE=never not --crash %sim --fail copy:6 %{fails} %}
// RUN: %if strict-simulator %{ env GANTRY_IN_PLACE=never not --crash %sim --fail copy:7 %{fails} %}
// COPY: error: {{.*}}a copy failed

#include "expect.h"

static void works(void) {
  int value = 0;
  for (int round = 0; round < 5; round++) {
#pragma omp target map(tofrom : value)
    value += 1;
  }
  EXPECT_EQ(value, 5);
}

// Each of these first runs other kernels, which must not take the blame.

static void traps(void) {
  works();
#pragma omp target
  __builtin_trap();
}

static void writes_to_nowhere(void) {
  works();
  int* nowhere = (int*)0x7000;
#pragma omp target is_device_ptr(nowhere)
  *nowhere = 1;
}

int main(int argc, char** argv) {
  CASE(works);
  CASE(traps);
  CASE(writes_to_nowhere);
  return finish();
}
