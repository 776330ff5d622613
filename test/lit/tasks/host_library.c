// A library that knows nothing of offloading, and is opened late, generates tasks among the
// program's nowait constructs and waits for them.
// RUN: %cached %clang -fopenmp -c -fPIC -DLIBRARY %s -o %t.o
// RUN: %cached %clang -shared %t.o -o %t.so
// RUN: %cc -pthread %s -o %t && %run %t %t.so

#ifdef LIBRARY

void double_in_a_task(int* value) {
#pragma omp task depend(inout : value[0])
  *value *= 2;
}

void in_a_taskgroup(void (*generate)(int*), int* value) {
#pragma omp taskgroup
  generate(value);
}

#else

#include <dlfcn.h>

#include "latch.h"

static void add_three(int* value) {
#pragma omp target nowait depend(inout : value[0]) map(value[0 : 1])
  *value += 3;
}

int main(int argc, char** argv) {
  int value = 0;
  add_three(&value);
#pragma omp taskwait
  Latch* latch = make_latch(false);
#pragma omp target nowait depend(inout : value) map(value) is_device_ptr(latch)
  {
    wait_at(latch);
    value += 10;
  }
  wait_until_reached(latch);

  void* library = dlopen(argv[1], RTLD_LAZY);
  ((void (*)(int*))dlsym(library, "double_in_a_task"))(&value);
  add_three(&value);
  latch->is_open = 1;
  ((void (*)(void (*)(int*), int*))dlsym(library, "in_a_taskgroup"))(add_three, &value);
  EXPECT_EQ(value, (3 + 10) * 2 + 3 + 3);
#pragma omp taskwait
  free_latch(latch);
  return finish();
}

#endif
