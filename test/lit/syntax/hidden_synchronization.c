// An unmapped scalar that threads could share only by way of a function is refused at the link.
// UNSUPPORTED: stock-runtime
// RUN: not %cc %s -o %t '-DHELPER=OMP(barrier)' 2>&1 | FileCheck %s
// RUN: not %cc %s -o %t '-DHELPER=OMP(flush)' 2>&1 | FileCheck %s
// RUN: not %cc %s -o %t '-DHELPER=__atomic_load_n(&flag, __ATOMIC_ACQUIRE)' 2>&1 | FileCheck %s
// RUN: not %cc %s -o %t '-DHELPER=OMP(atomic) ++*place' '-DPLACE=&told' 2>&1 | FileCheck %s
// RUN: %cc %s -o %t '-DHELPER=OMP(atomic) ++*place'
// RUN: %cc %s -o %t '-DHELPER=OMP(barrier)' '-DCLAUSE=map(to : told)'
// RUN: %cc %s -o %t '-DHELPER=OMP(barrier)' '-DCLAUSE=firstprivate(told)'
// REQUIRES: compiler
// NO-KERNEL: nothing is run

#include <omp.h>

#include "../kernels/inputs/pragma.h"

#ifndef PLACE
#define PLACE &flag
#endif
#ifndef CLAUSE
#define CLAUSE
#endif

#pragma omp begin declare target
int flag;
#pragma omp end declare target

void helper(int* place);

int main(void) {
  int told = 0, got[4];
  // CHECK: error: {{.*}}synchronization.c:[[#@LINE+1]]: 'told' {{.*}} map(to: told) {{.*}}'helper'
#pragma omp target parallel num_threads(4) map(from : got) CLAUSE
  {
    if (omp_get_thread_num() == 0) {
      told = 5;
    }
    helper(PLACE);
    got[omp_get_thread_num()] = told;
  }
  return got[0];
}

void helper(int* place) {
  HELPER;
}
