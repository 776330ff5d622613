// A fault names its own kernel and line, though many others were queued before and behind it.
// REQUIRES: gpu
// UNSUPPORTED: O0, one-apu, two-apus, wrapped, cpu-driver
// RUN: %cc -gline-tables-only %s -o %t
// DEFINE: %{stops} = 2>&1 | grep '^gantry: error' | FileCheck %s --implicit-check-not=innocent --check-prefix
// RUN: not --crash %run %t first %{stops}=STRAY
// RUN: not --crash %run %t in_the_middle %{stops}=STRAY
// RUN: not --crash %run %t before_a_reduction %{stops}=STRAY
// RUN: not --crash %run %t before_a_copy %{stops}=STRAY
// RUN: not --crash %run %t in_a_reduction %{stops}=REDUCTION
// RUN: not --crash %run %t by_a_trap %{stops}=TRAP

#include "device_memory.h"

enum { kCount = 256 };
static int values[kCount];
static volatile long far_away;  // from the values to an address at which nothing is

__attribute__((noinline)) static void innocent(int* to, int times) {
  for (int round = 0; round < times; round++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kCount; i++) {
      to[i] += 1;
    }
  }
}

__attribute__((noinline)) static int innocent_sum(const int* of) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    sum += of[i];
  }
  return sum;
}

__attribute__((noinline)) static void stray(int* to, long offset) {
  // STRAY: faults.c:[[@LINE+2]]:{{[0-9]+}}: the target region in stray, line [[@LINE+2]] failed on device 0
  // STRAY-SAME: kernel '__omp_offloading_{{[^']*}}_stray_l[[@LINE+1]]'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; i++) {
    to[i + offset] = 1;
  }
}

static void first(void) {
  stray(values, far_away);
  innocent(values, 10);
}

static void in_the_middle(void) {
  const long offset = far_away;
  innocent(values, 10);
  stray(values, offset);
  innocent(values, 10);
}

static void before_a_reduction(void) {
  const long offset = far_away;
  innocent(values, 2);
  stray(values, offset);
  EXPECT_EQ(innocent_sum(values), 0);
}

static void before_a_copy(void) {
  const long offset = far_away;
  innocent(values, 2);
  stray(values, offset);
#pragma omp target update from(values)
}

static void in_a_reduction(void) {
  const long offset = far_away;
  int* to = values;
  innocent(values, 10);
  int sum = 0;
  // REDUCTION: faults.c:[[@LINE+1]]:{{[0-9]+}}: the target region in in_a_reduction, line [[@LINE+1]] failed on device 0
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    to[i + offset] = 1;
    sum += to[i];
  }
  EXPECT_EQ(sum, 0);
}

static void by_a_trap(void) {
  int* to = values;
  innocent(values, 10);
  // TRAP: faults.c:[[@LINE+1]]:{{[0-9]+}}: the target region in by_a_trap, line [[@LINE+1]] failed on device 0
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; i++) {
    if (i == kCount - 1 && to[i] > 0) {
      __builtin_trap();
    }
  }
  innocent(values, 10);
}

int main(int argc, char** argv) {
#pragma omp target enter data map(to : values)
  far_away = (0x7000 - (long)device_address(values)) / (long)sizeof(int);
  // A driver may wait for running kernels when it loads another.
  innocent(values, 1);
  stray(values, 0);
  EXPECT_EQ(innocent_sum(values), kCount);
  CASE(first);
  CASE(in_the_middle);
  CASE(before_a_reduction);
  CASE(before_a_copy);
  CASE(in_a_reduction);
  CASE(by_a_trap);
  return finish();
}
