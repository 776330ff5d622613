// A region on the CPU device has the stack that OMP_STACKSIZE asks for, whichever thread meets it.
// REQUIRES: host
// UNSUPPORTED: stock-library, sanitizer
// Stock runs a region on its caller's stack, and the sanitizers lose track of a change of stack.
// RUN: %cc %s -o %t && ulimit -s 8192
// RUN: env OMP_STACKSIZE=64M %run %t
// RUN: env KMP_STACKSIZE=64M %run %t
//
// A small value takes nothing from a thread that has more, and still helps one that has less.
// RUN: env MEBIBYTES=4 OMP_STACKSIZE=256K %run %t main_thread parallel_region deferred
// RUN: env MEBIBYTES=1 OMP_STACKSIZE=2M %run %t small_posix_thread
// RUN: env MEBIBYTES=4 %run %t main_thread parallel_region deferred
//
// RUN: env OMP_STACKSIZE=900000G not --crash %run %t main_thread 2>&1 | FileCheck %s
// CHECK: gantry: error: {{.*}}OMP_STACKSIZE

#include <pthread.h>

#include "expect.h"

static long bytes;

// Downwards, so that a stack that is too small is met at its guard page.
static long touch_pages(long count) {
  volatile char scratch[count];
  long pages = 0;
  for (long i = count - 1; i >= 0; i -= 4096) {
    scratch[i] = !omp_is_initial_device();
    pages += scratch[i];
  }
  return pages;
}

static void* run_region(void* unused) {
  long pages = 0;
#pragma omp target map(from : pages) firstprivate(bytes)
  pages = touch_pages(bytes);
  EXPECT_EQ(pages, bytes / 4096);
  return unused;
}

static void main_thread(void) {
  run_region(NULL);
  run_region(NULL);
}

static void parallel_region(void) {
#pragma omp parallel num_threads(2)
  run_region(NULL);
}

static void deferred(void) {
  long pages = 0;
#pragma omp target map(from : pages) firstprivate(bytes) nowait
  pages = touch_pages(bytes);
#pragma omp taskwait
  EXPECT_EQ(pages, bytes / 4096);
}

static void small_posix_thread(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 512 << 10);
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, &attributes, run_region, NULL), 0);
  pthread_join(thread, NULL);
}

static void every_thread_of_a_team(void) {
  long pages = 0;
#pragma omp target parallel for num_threads(2) reduction(+ : pages) firstprivate(bytes)
  for (int i = 0; i < 2; i++) {
    pages += touch_pages(bytes);
  }
  EXPECT_EQ(pages, 2 * bytes / 4096);
}

int main(int argc, char** argv) {
  bytes = (getenv("MEBIBYTES") ? atol(getenv("MEBIBYTES")) : 60) << 20;
  CASE(main_thread);
  CASE(parallel_region);
  CASE(deferred);
  CASE(small_posix_thread);
  CASE(every_thread_of_a_team);
  return finish();
}
