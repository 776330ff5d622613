// Objects from clang 19 and clang 22 share one image, whichever links them.
// Clang 19 cannot build for Intel, and stock reads one compiler's entries.
// UNSUPPORTED: spirv64 || stock-runtime || stock-library
// RUN: env LIT_CLANG=clang-19 %cc -DOLDER -c %s -o %t.19.o
// RUN: env LIT_CLANG=clang-22 %cc -c %s -o %t.22.o
// RUN: %cc %t.19.o %t.22.o -Wl,--gc-sections -o %t && %run %t
// RUN: %cc %t.22.o %t.19.o -o %t.swapped && %run %t.swapped
//
// A relocatable link makes an image of its own, whose entries the next link must leave alone.
// RUN: %if gpu %{ env LIT_CLANG=clang-19 %cc -DAPART -c %s -o %t.apart.o %}
// RUN: %if gpu %{ %cc -r %t.apart.o -o %t.linked.o %}
// RUN: %if gpu %{ %cc %t.19.o %t.22.o %t.linked.o -o %t.joined && %run %t.joined %}

#include <omp.h>

#pragma omp begin declare target
extern int step;
int triple(int value);
#pragma omp end declare target

int sum_of_steps(int count);

__attribute__((weak)) int runs_on_device_apart(void);

#if defined APART

int runs_on_device_apart(void) {
  int on_host = 1;
#pragma omp target map(on_host)
  on_host = omp_is_initial_device();
  return !on_host;
}

#elif defined OLDER

int step = 2;

int triple(int value) {
  return 3 * value;
}

int sum_of_steps(int count) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; ++i) {
    sum += omp_is_initial_device() ? 0 : step;
  }
  return sum;
}

#else

#include "expect.h"

static void each_compilers_kernel_sees_the_variable(void) {
  step = 5;
#pragma omp target update to(step)
  step = 0;
  EXPECT_EQ(sum_of_steps(10), 50);
#pragma omp target
  step = triple(step);
  EXPECT_EQ(sum_of_steps(10), 150);
}

int main(int argc, char** argv) {
  CASE(each_compilers_kernel_sees_the_variable);
  EXPECT(runs_on_device_apart == NULL || runs_on_device_apart());
  return finish();
}

#endif
