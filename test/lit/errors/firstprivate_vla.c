// Clang copies a firstprivate variable-length array into a task that has no room for it. Our
// plugin refuses that, so these programs are built without it.
// REQUIRES: compiler, host
// DEFINE: %{plain} = %cached %clang -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -nogpulib \
// DEFINE:   -I%S/../include -idirafter %build/lib/gantry/%clang/include -L%build/lib \
// DEFINE:   -L%build/lib/gantry/%clang -Wl,-rpath,%build/lib
// RUN: %{plain} %s -o %t -DCLAUSE=nowait
// RUN: not --crash %run %t 4 2>&1 | FileCheck %s
// RUN: not --crash %run %t 2000 2>&1 | FileCheck %s
// RUN: %{plain} %s -o %t '-DCLAUSE=depend(inout : result)'
// RUN: not --crash %run %t 4 2>&1 | FileCheck %s
// RUN: not --crash %run %t 2000 2>&1 | FileCheck %s
// RUN: %{plain} %s -o %t '-DCLAUSE=thread_limit(4)'
// RUN: not --crash %run %t 4 2>&1 | FileCheck %s
// CHECK: gantry: error: a variable-length array is firstprivate in a region that clang makes a task
//
// An array of wider elements comes first in the task, and a short one breaks what follows it.
// RUN: %{plain} %s -o %t -DELEMENT=double -DCLAUSE=nowait
// RUN: not --crash %run %t 3 2>&1 | FileCheck %s --check-prefix=INSIDE
// RUN: %{plain} %s -o %t -DELEMENT=double '-DCLAUSE=depend(inout : result)'
// RUN: not --crash %run %t 3 2>&1 | FileCheck %s --check-prefix=INSIDE
// RUN: %{plain} %s -o %t -DELEMENT=Aligned -DCLAUSE=nowait
// RUN: not --crash %run %t 1 2>&1 | FileCheck %s --check-prefix=INSIDE
// INSIDE: gantry: error: {{.*}}a variable-length array is firstprivate
//
// Before the runtime is called, clang 19's code crashes and a sanitizer stops clang 22's copy.
// UNSUPPORTED: stock-library, clang-19, sanitizer

#include <stdlib.h>

#ifndef ELEMENT
#define ELEMENT int
#endif

// As large as the array of bases, which it so moves exactly onto the begins.
typedef struct {
  _Alignas(32) int value;
} Aligned;

int main(int argc, char** argv) {
  ELEMENT values[atoi(argv[1])];
  int result = 0;
#pragma omp target map(values)
  *(char*)values = 1;
#pragma omp target firstprivate(values) map(result) CLAUSE
  result = *(char*)values;
#pragma omp taskwait
  return result;
}
