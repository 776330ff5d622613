// Which waits are put off. The log has a line for each wait that ends deferred constructs.
// REQUIRES: gpu
// UNSUPPORTED: O0, one-apu, two-apus, wrapped, cpu-driver
// RUN: %cc %s -o %t -lm
// DEFINE: %{waits} = 2>&1 | grep -E '^case|deferred|PASS|FAIL' | FileCheck %s --implicit-check-not=deferred
// RUN: env GANTRY_LOG=trace %run %t %{waits}
// RUN: env GANTRY_LOG=trace GANTRY_SUMMARY=1 %run %t in_a_loop before_a_reduction %{waits} --check-prefix=WATCHED
// RUN: env GANTRY_LOG=trace GANTRY_DEFER_WAITS=off %run %t %{waits} --check-prefix=NONE
// RUN: env GANTRY_LOG=trace GANTRY_ALLOC=host %run %t in_a_loop %{waits} --check-prefix=NONE
// RUN: env GANTRY_LOG=trace GANTRY_ALLOC=shared %run %t in_a_loop %{waits} --check-prefix=NONE
// NONE: PASS

#include <math.h>

#include "device_memory.h"

enum { kCount = 64 };
static int values[kCount];
static volatile int rounds = 5;

static void expect_all(int wanted) {
#pragma omp target update from(values)
  EXPECT_EACH(i, kCount, values[i], wanted);
  memset(values, 0, sizeof values);
#pragma omp target update to(values)
  EXPECT_EQ(peek(values), 0);
}

// Other files could call these, and the optimiser does not look through them.
__attribute__((noinline)) void add(int* to, int amount) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; i++) {
    to[i] += amount;
  }
}

__attribute__((noinline)) void add_often(int* to, int times) {
  if (times > 0) {
    add_often(to, times - 1);
    add(to, 1);
  }
}

__attribute__((noinline)) int next_amount(int round) {
  return (int)lround(exp2(round));
}

// CHECK-LABEL: case in_a_loop
// CHECK: wait for 5 deferred constructs
// WATCHED: wait for 5 deferred constructs
static void in_a_loop(void) {
  for (int round = 0, end = rounds; round < end; round++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] += round;
    }
  }
  expect_all(10);
}

// CHECK-LABEL: case through_functions
// CHECK: wait for 10 deferred constructs
static void through_functions(void) {
  const int end = rounds;
  for (int round = 0; round < end; round++) {
    add(values, next_amount(round));
  }
  add_often(values, end);
  expect_all(31 + 5);
}

// CHECK-LABEL: case before_a_reduction
// CHECK: wait for 1 deferred constructs
// WATCHED: wait for 1 deferred constructs
// WATCHED: PASS
static void before_a_reduction(void) {
  add(values, 2);
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; i++) {
    sum += values[i];
  }
  EXPECT_EQ(sum, 2 * kCount);
  expect_all(2);
}

// CHECK-LABEL: case before_a_copy
// CHECK: wait for 1 deferred constructs
static void before_a_copy(void) {
  const int* on_device = device_address(values);
  int first = 0;
  add(values, 3);
  EXPECT_EQ(omp_target_memcpy(&first, on_device, sizeof first, 0, 0, HOST, DEVICE), 0);
  EXPECT_EQ(first, 3);
  expect_all(3);
}

// Each region must get the values of its own time, and none may find the last one's mapping.
// CHECK-LABEL: case with_small_copies
// CHECK: wait for 10 deferred constructs
static void with_small_copies(void) {
  struct {
    int* to;
    int amount;
  } job = {values, 0};
  int table[4] = {0};
  for (int round = 0, end = rounds; round < end; round++) {
    job.amount = round;
    table[1] = 100 * round;
#pragma omp target teams distribute parallel for map(to : job, job.to[ : kCount])
    for (int i = 0; i < kCount; i++) {
      job.to[i] += job.amount;
    }
#pragma omp target firstprivate(table)
    for (int i = 0; i < kCount; i++) {
      values[i] += table[1];
    }
  }
  expect_all(1010);
  EXPECT(!present(&job));
}

// CHECK-LABEL: case with_updates
// CHECK: wait for {{1[0-2]}} deferred constructs
static void with_updates(void) {
  int amount = 0;
#pragma omp target data map(alloc : amount)
  for (int round = 0, end = rounds; round < end; round++) {
    amount = round;
#pragma omp target update to(amount)
#pragma omp target map(present, alloc : amount)
    for (int i = 0; i < kCount; i++) {
      values[i] += amount;
    }
  }
  expect_all(10);
}

// CHECK-LABEL: case with_nested_data_regions
// CHECK: wait for 14 deferred constructs
static void with_nested_data_regions(void) {
  for (int round = 0, end = rounds; round < end; round++) {
#pragma omp target data map(values)
    add(values, 1);
  }
  expect_all(5);
}

// The last reference is the program's, and not that which the deferred regions hold.
// CHECK-LABEL: case before_the_last_exit
// CHECK: wait for 2 deferred constructs
static void before_the_last_exit(void) {
  int own[kCount] = {0};
#pragma omp target data map(own)
  {
    add(own, 1);
    add(own, 2);
  }
  const int returned = own[kCount - 1];
#pragma omp target update from(values)
  EXPECT_EQ(returned, 3);
  EXPECT(!present(own));
}

// CHECK-LABEL: case in_allocated_memory
// CHECK: wait for 3 deferred constructs
static void in_allocated_memory(void) {
  int* counter = omp_target_alloc(sizeof(int), DEVICE);
  for (int round = 0; round < 3; round++) {
#pragma omp target is_device_ptr(counter)
    *counter = round == 0 ? 1 : *counter * 7;
  }
  int result = 0;
  download(&result, counter, sizeof result);
  EXPECT_EQ(result, 49);
  omp_target_free(counter, DEVICE);
}

// CHECK-LABEL: case beyond_the_queues_depth
// CHECK: wait for {{[0-9][0-9][0-9]?}} deferred constructs
// CHECK-NEXT: {{(.*wait for [0-9]+ deferred constructs[[:space:]])+}}PASS
static void beyond_the_queues_depth(void) {
  add_often(values, 200 * rounds);
  expect_all(1000);
}

int main(int argc, char** argv) {
#pragma omp target enter data map(to : values)
  CASE(in_a_loop);
  CASE(through_functions);
  CASE(before_a_reduction);
  CASE(before_a_copy);
  CASE(with_small_copies);
  CASE(with_updates);
  CASE(with_nested_data_regions);
  CASE(before_the_last_exit);
  CASE(in_allocated_memory);
  CASE(beyond_the_queues_depth);
  return finish();
}
