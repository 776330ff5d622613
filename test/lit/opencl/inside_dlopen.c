// Where PoCL would hang, the region is refused with the cause.
// REQUIRES: opencl-pocl
// RUN: %cc -shared -fPIC -DLIBRARY %s -o %t.so && %cc %s -o %t
// RUN: not --crash %run %t %t.so 2>&1 | FileCheck %s
// CHECK: gantry: error: {{.*}}PoCL cannot run a kernel inside dlopen or dlclose

#include <dlfcn.h>

#ifdef LIBRARY
__attribute__((constructor)) static void offload(void) {
#pragma omp target
  {
  }
}
#else
int main(int argc, char** argv) {
#pragma omp target
  {
  }
  dlopen(argv[1], RTLD_NOW);
}
#endif
