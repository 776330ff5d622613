// Small new data stays in the host's memory only where the kernel hardly touches it.
// REQUIRES: gpu, gantry-runtime, gantry-library
// UNSUPPORTED: O0, one-apu, two-apus, wrapped, opencl
//
// RUN: %cc %s -o %t
// RUN: env GANTRY_LOG=trace %run %t 2>&1 | FileCheck %s
// RUN: env GANTRY_LOG=trace GANTRY_IN_PLACE=never %run %t a_total 2>&1 | FileCheck %s --check-prefix NEVER

#include "expect.h"

// CHECK-LABEL: case a_total
// CHECK: in place
// NEVER-LABEL: case a_total
// NEVER-NOT: in place
static void a_total(void) {
  long sum = 7;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 5000; i++) {
    sum += i;
  }
  EXPECT_EQ(sum, 7 + 2500L * 4999);
}

// CHECK-LABEL: case an_element
// CHECK: in place
static void an_element_for_each_of_a_few_threads(void) {
  int in[200], out[200];
  EXPECT_EACH(i, 200, in[i] = i, i);
#pragma omp target teams distribute parallel for map(to : in) map(from : out)
  for (int i = 0; i < 200; i++) {
    out[i] = 2 * in[i];
  }
  EXPECT_EACH(i, 200, out[i], 2 * i);
}

// CHECK-LABEL: case a_counter
// CHECK-NOT: in place
static void a_counter(void) {
  int count = 0;
#pragma omp target teams distribute parallel for map(count)
  for (int i = 0; i < 200; i++) {
#pragma omp atomic
    count++;
  }
  EXPECT_EQ(count, 200);
}

// CHECK-LABEL: case a_long_loop
// CHECK-NOT: in place
static void a_long_loop_for_one_thread(void) {
  int out[200];
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(1) map(from : out)
  for (int i = 0; i < 200; i++) {
    out[i] = i;
  }
  EXPECT_EACH(i, 200, out[i], i);
}

// CHECK-LABEL: case data_that_a_second
// CHECK-NOT: in place
static void data_that_a_second_pointer_works_on(void) {
  int values[4] = {0};
  int* alias = &values[2];
#pragma omp target map(values)
  {
    values[0] += 1;
#pragma omp atomic
    *alias += 1;
  }
  EXPECT_EQ(values[0] + values[2], 2);
}

// CHECK-LABEL: case data_behind
// CHECK-NOT: in place
static void data_behind_an_attached_pointer(void) {
  int count = 0;
  struct {
    int* to;
  } holder = {&count};
#pragma omp target map(holder, holder.to[ : 1])
  {
#pragma omp atomic
    *holder.to += 1;
  }
  EXPECT_EQ(count, 1);
}

int main(int argc, char** argv) {
  CASE(a_total);
  CASE(an_element_for_each_of_a_few_threads);
  CASE(a_counter);
  CASE(a_long_loop_for_one_thread);
  CASE(data_that_a_second_pointer_works_on);
  CASE(data_behind_an_attached_pointer);
  return finish();
}
