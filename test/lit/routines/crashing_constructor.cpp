// A question about a variable loads its image. If a constructor then traps, the program stops.
// RUN: %cxx %s -o %t && not --crash %run %t 2>&1 | FileCheck %s --implicit-check-not=answered
// CHECK: gantry: error: {{.*}}constructors
// REQUIRES: gpu, gantry-library
// NO-KERNEL: only constructors run

#include <omp.h>
#include <stdio.h>

#pragma omp begin declare target
struct Fragile {
  Fragile() {
    if (!omp_is_initial_device()) {
      __builtin_trap();
    }
  }
} fragile;
#pragma omp end declare target

int main() {
  printf("answered %d\n", omp_target_is_present(&fragile, omp_get_default_device()));
}
