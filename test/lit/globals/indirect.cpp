// A pointer to an `indirect` function may be kept anywhere, and is the same on host and device.
// Otherwise a pointer is translated only where a region names it.
// UNSUPPORTED: stock-library || stock-runtime
// RUN: %cxx %s -o %t && %run %t
// RUN: %if gpu %{ not --crash %run %t unmarked 2>&1 | FileCheck %s %}
// CHECK: called through a pointer to a function that its image lacks. Declare the function

#include "expect.h"

using Step = int (*)(int);

#pragma omp begin declare target indirect
int add_side(int value) {
  return value + (omp_is_initial_device() ? 1000 : 1);
}

int negate(int value) {
  return -value;
}

int sum_in_parallel(int count) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < count; ++i) {
    sum += i;
  }
  return sum;
}

static int static_step(int value) {
  return value + 1;
}

inline int inline_step(int value) {
  return value * 2;
}

template <typename T>
T template_step(T value) {
  return value + 3;
}

struct Scale {
  int factor;
  int apply(int value) { return add_side(factor * value); }
};
#pragma omp end declare target

#pragma omp begin declare target
static int twice(int value) {
  return 2 * value;
}

Step declared[] = {negate, add_side, twice};
#pragma omp end declare target

static void in_mapped_memory() {
  struct {
    int count;
    Step steps[3];
  } plan = {3, {sum_in_parallel, add_side, negate}};
  int value = 5;
#pragma omp target map(to : plan) map(value)
  for (int i = 0; i < plan.count; ++i) {
    value = plan.steps[i](value);
  }
  EXPECT_EQ(value, -11);
}

static void a_different_one_in_each_thread() {
  const Step steps[] = {add_side, negate};
  int sum = 0;
#pragma omp target teams distribute parallel for map(to : steps) reduction(+ : sum)
  for (int i = 0; i < 100; ++i) {
    sum += steps[i % 2](i);
  }
  EXPECT_EQ(sum, 0);
}

static void beside_the_devices_own_in_an_initialiser() {
  int value = 5;
#pragma omp target map(value)
  for (Step step : declared) {
    value = step(value);
  }
  EXPECT_EQ(value, -8);
}

static void equal_wherever_it_was_made() {
  Step steps[2] = {negate, nullptr};
  bool equal = false;
#pragma omp target map(steps, equal)
  {
    equal = steps[0] == negate && steps[0] == declared[0] && steps[0] != add_side;
    steps[1] = add_side;
  }
  EXPECT(equal);
  EXPECT(steps[1] == add_side);
}

static void to_a_member() {
  int (Scale::*member)(int) = &Scale::apply;
  Scale scale = {3};
  int value = 5;
#pragma omp target map(value)
  value = (scale.*member)(value) + scale.apply(0);
  EXPECT_EQ(value, 17);
}

static void as_a_pointer_to_void() {
  void* pointers[2] = {(void*)negate, nullptr};
  int value = 5;
#pragma omp target map(pointers, value)
  {
    pointers[1] = (void*)add_side;
    value = ((Step)pointers[1])(((Step)pointers[0])(value));
  }
  EXPECT_EQ(value, -4);
}

int late_step(int value) {
  return value * 5;
}
#pragma omp declare target to(late_step) indirect

static void named_by_the_host_alone() {
  const Step steps[] = {static_step, inline_step, template_step<int>, late_step};
  int value = 1;
#pragma omp target map(to : steps) map(value)
  for (Step step : steps) {
    value = step(value);
  }
  EXPECT_EQ(value, 35);
}

static int unmarked(int value) {
  return value;
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "unmarked") == 0) {
    Step steps[] = {unmarked};
#pragma omp target map(argc)
    argc = steps[0](argc);
    return 0;
  }
  CASE(in_mapped_memory);
  CASE(a_different_one_in_each_thread);
  CASE(beside_the_devices_own_in_an_initialiser);
  CASE(equal_wherever_it_was_made);
  CASE(to_a_member);
  CASE(named_by_the_host_alone);
  CASE(as_a_pointer_to_void);
  return finish();
}
