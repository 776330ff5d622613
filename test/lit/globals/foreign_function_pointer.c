// A pointer to a function that is not `indirect` holds only in the GPU image that made it. It must
// not be taken for one of the caller's own.
// REQUIRES: gpu
// UNSUPPORTED: stock-library || stock-runtime
// RUN: %cc -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc %s %t.so -o %t && not --crash %run %t 2>&1 | FileCheck %s
// CHECK: its own gave 3
// CHECK: a kernel called through a pointer to a function that its image lacks

#include <stdio.h>

typedef int (*Step)(int);

#ifdef LIBRARY
#define make_step make_foreign_step
enum { kAdded = 1 };
#else
Step make_foreign_step(void);
enum { kAdded = 3 };
#endif

#pragma omp begin declare target
static int add(int value) {
  return value + kAdded;
}
#pragma omp end declare target

Step make_step(void) {
  Step step = NULL;
#pragma omp target map(from : step)
  step = add;
  return step;
}

#ifndef LIBRARY
static int call(Step step) {
  int value = 0;
#pragma omp target map(value)
  value = step(value);
  return value;
}

int main(void) {
  fprintf(stderr, "its own gave %d\n", call(make_step()));
  fprintf(stderr, "the library's gave %d\n", call(make_foreign_step()));
}
#endif
