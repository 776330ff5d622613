// Clang copies a firstprivate variable-length array into a task that has no room for it.
// RUN: %cc %s -o %t -DCLAUSE=nowait
// RUN: not --crash %run %t 4 2>&1 | FileCheck %s
// RUN: not --crash %run %t 2000 2>&1 | FileCheck %s
// RUN: %cc %s -o %t '-DCLAUSE=depend(inout : result)'
// RUN: not --crash %run %t 4 2>&1 | FileCheck %s
// RUN: not --crash %run %t 2000 2>&1 | FileCheck %s
// RUN: %cc %s -o %t '-DCLAUSE=thread_limit(4)'
// RUN: not --crash %run %t 4 2>&1 | FileCheck %s
// CHECK: gantry: error: a variable-length array is firstprivate in a region that clang makes a task
//
// Before the runtime is called, clang 19's code crashes and a sanitizer stops clang 22's copy.
// spirv64 has no such arrays.
// UNSUPPORTED: stock-library, clang-19, sanitizer, level_zero

#include <stdlib.h>

int main(int argc, char** argv) {
  int values[atoi(argv[1])], result = 0;
#pragma omp target map(values)
  values[0] = 1;
#pragma omp target firstprivate(values) map(result) CLAUSE
  result = values[0];
#pragma omp taskwait
  return result;
}
