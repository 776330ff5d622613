// Fortran libraries that a C program opens, each with a copy of flang's library of its own.
// RUN: %fc -fPIC -shared %S/inputs/greeting.f90 -o %t.1.so && cp %t.1.so %t.2.so
// RUN: %cc %s -o %t && %run %t %t.1.so %t.2.so | FileCheck %s
// CHECK: before 1
// CHECK-NEXT: kernel 1
// CHECK-NEXT: after 1
// CHECK-NEXT: before 2
// CHECK-NEXT: kernel 2
// CHECK-NEXT: after 2
// CHECK-NEXT: before 3
// CHECK-NEXT: kernel 3
// CHECK-NEXT: after 3

#include <dlfcn.h>

static void greet(void* library, int n) {
  ((int (*)(int))dlsym(library, "greet"))(n);
}

int main(int argc, char** argv) {
  void* first = dlopen(argv[1], RTLD_NOW);
  void* second = dlopen(argv[2], RTLD_NOW);
  greet(first, 1);
  greet(second, 2);
  dlclose(second);
  greet(first, 3);
  return 0;
}
