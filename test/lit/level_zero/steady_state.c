// Once a program is warm, its launches and copies make nothing in the driver: ten times the rounds
// take the same number of calls that create or allocate.
// REQUIRES: simulator
// UNSUPPORTED: wrapped
// RUN: %cc %s -o %t
// RUN: %sim --stats -- %witness %t 10 2> %t.short
// RUN: %sim --stats -- %witness %t 100 2> %t.long
//
// DEFINE: %{made} = grep -E 'stats: ze[A-Za-z]*(Create|MemAlloc|MemFree|Resident|Destroy)'
// RUN: diff <(%{made} %t.short) <(%{made} %t.long)
// RUN: FileCheck %s < %t.long
//
// One list for each engine, and every round's work reached the driver.
// CHECK: stats: zeCommandListAppendLaunchKernel {{30[0-9]$}}
// CHECK: stats: zeCommandListCreateImmediate 2{{$}}
// CHECK: stats: zeEventCreate {{32|64$}}
// CHECK: stats: zeModuleCreate 1{{$}}

#include "device_memory.h"

enum { kSmall = 16, kLarge = 50000 };
static int small[kSmall], large[kLarge];

static void one_round(int* on_device) {
#pragma omp target map(tofrom : small)
  small[0] += 1;
#pragma omp target map(tofrom : large)
  large[kLarge - 1] += 1;
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(2) thread_limit(8)
  for (int i = 0; i < kSmall; i++) {
    sum += i;
  }
  EXPECT_EQ(sum, 120);
  upload(on_device, small, sizeof small);
  EXPECT_EQ(omp_target_memcpy(on_device, on_device, sizeof small, sizeof small, 0, DEVICE, DEVICE),
            0);
  download(small, on_device + kSmall, sizeof small);
}

int main(int argc, char** argv) {
  int rounds = atoi(argv[1]);
  int* on_device = omp_target_alloc(2 * sizeof small, DEVICE);
  for (int round = 0; round < rounds; round++) {
    one_round(on_device);
  }
  EXPECT_EQ(small[0], rounds);
  EXPECT_EQ(large[kLarge - 1], rounds);
  return finish();
}
