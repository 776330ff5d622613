// Kernels call the `indirect` functions of other images, in both directions.
// Only gantry-link copies code between images, and only Gantry's library joins them.
// UNSUPPORTED: stock-library || stock-runtime
// RUN: %cc -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc -shared -fPIC -DOPENED %s -o %t.opened.so
// RUN: %cc %s %t.so -o %t && %run %t
// RUN: env GANTRY_LAZY_LOAD=off %run %t
//
// The CPU device can call any image. A GPU has the code that the link saw, and no other.
// RUN: %if host %{ %run %t open %t.opened.so %}
// RUN: %if gpu %{ not --crash %run %t open %t.opened.so 2>&1 | FileCheck %s %}
// RUN: %cc -shared -fPIC -DLIBRARY -DCHANGED %s -o %t.changed.so
// RUN: rm -f %t.so && cp %t.changed.so %t.so
// RUN: %if gpu %{ not --crash %run %t 2>&1 | FileCheck %s %}
// CHECK: name each library in the link of the executable, again whenever a library has changed

#include <omp.h>

typedef int (*Step)(int);

int add_calls(int value);
int calls_in_library(void);
int sum_in_library(Step step, int count);
Step pointer_from_librarys_kernel(void);

#ifndef OPENED
#pragma omp begin declare target
__attribute__((weak)) int in_both = 100;
#pragma omp end declare target
#endif

#if defined LIBRARY

#pragma omp begin declare target
static int calls;
static const int weights[] = {1, 2, 3};
#pragma omp end declare target

#pragma omp begin declare target indirect
int add_calls(int value) {
#ifdef CHANGED
  ++value;
#endif
  return omp_is_initial_device() ? -1 : value + in_both + weights[calls++ % 3];
}
#pragma omp end declare target

int calls_in_library(void) {
  int seen = 0;
#pragma omp target map(from : seen)
  seen = calls;
  return seen;
}

int sum_in_library(Step step, int count) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; ++i) {
    sum += step(i) + calls;
  }
  return sum;
}

Step pointer_from_librarys_kernel(void) {
  Step step = 0;
#pragma omp target map(from : step)
  step = add_calls;
  return step;
}

#elif defined OPENED

#pragma omp begin declare target indirect
int opened(int value) {
  return omp_is_initial_device() ? -1 : value + 7;
}
#pragma omp end declare target

#else

#include <dlfcn.h>

#include "expect.h"

#pragma omp begin declare target indirect
int square(int value) {
  return omp_is_initial_device() ? -1 : value * value;
}
#pragma omp end declare target

static int call(Step step, int value) {
#pragma omp target map(value)
  value = step(value);
  return value;
}

static void a_librarys_function_uses_the_librarys_variables(void) {
  EXPECT_EQ(call(add_calls, 10), 111);
  in_both = 200;
#pragma omp target update to(in_both)
  EXPECT_EQ(call(pointer_from_librarys_kernel(), 10), 212);
  EXPECT_EQ(calls_in_library(), 2);
}

static void a_librarys_kernel_calls_back(void) {
  EXPECT_EQ(sum_in_library(square, 10), 285 + 10 * calls_in_library());
}

int main(int argc, char** argv) {
  if (argc > 2) {
    call(square, 0);
    EXPECT_EQ(call((Step)dlsym(dlopen(argv[2], RTLD_NOW), "opened"), 1), 8);
    return finish();
  }
  CASE(a_librarys_function_uses_the_librarys_variables);
  CASE(a_librarys_kernel_calls_back);
  return finish();
}

#endif
