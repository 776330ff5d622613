// A destructor may stop and join a thread that offloads, which is not held meanwhile. That goes for
// a library that knows nothing of offloading too, whose destructor runs after the runtime's.
// RUN: %cached %clang -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc -pthread %s -o %t
// RUN: %run %t | FileCheck %s
// RUN: %run %t nowait | FileCheck %s
// RUN: %if !gpu %{ %run %t region %t.so | FileCheck %s %}
// CHECK: the thread went on
//
// Stock crashes.
// UNSUPPORTED: stock-library

#ifdef LIBRARY

void (*at_the_end)(void);

__attribute__((destructor)) static void end(void) {
  at_the_end();
}

#else

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static pthread_t worker;
static atomic_int stop, regions;
static bool uses_nowait, is_left_to_library;

static void* work(void* unused) {
  while (!stop) {
    int on_device = 0;
    if (uses_nowait) {
#pragma omp target nowait map(from : on_device)
      on_device = !omp_is_initial_device();
#pragma omp taskwait
    } else {
#pragma omp target map(from : on_device)
      on_device = !omp_is_initial_device();
    }
    regions += on_device;
  }
  return unused;
}

// A thread that is held goes on only after three seconds.
static void shut_down(void) {
  const int wanted = regions + 3;
  for (int tick = 0; tick < 2000 && regions < wanted; tick++) {
    usleep(1000);
  }
  puts(regions >= wanted ? "the thread went on" : "the thread was held");
  stop = 1;
  pthread_join(worker, NULL);
}

__attribute__((destructor)) static void end(void) {
  if (!is_left_to_library) {
    shut_down();
  }
}

int main(int argc, char** argv) {
  uses_nowait = argc > 1 && strcmp(argv[1], "nowait") == 0;
  is_left_to_library = argc > 2;
  if (is_left_to_library) {
    *(void (**)(void))dlsym(dlopen(argv[2], RTLD_NOW), "at_the_end") = shut_down;
  }
  pthread_create(&worker, NULL, work, NULL);
  while (regions == 0) {
    usleep(1000);
  }
  return 0;
}

#endif
