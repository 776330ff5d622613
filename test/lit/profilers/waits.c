// The summary counts as waiting the time for which the program's thread could do nothing else.
// REQUIRES: gpu
// RUN: %cc -pthread %s -o %t
// RUN: env GANTRY_SUMMARY=on %run %t 2>&1 | FileCheck %s
//
// CHECK: summary of {{.*}}, with {{[4-9][0-9][0-9]\.[0-9]+ ms|[0-9.]+ s}} in {{[0-9]+}} waits
// CHECK: each launch waited
// CHECK-DAG: s {{([2-9][0-9][0-9]\.[0-9]+ ms|[0-9.]+ s) +1 .*}} in waits_at_once,
// CHECK-DAG: s {{([2-9][0-9][0-9]\.[0-9]+ ms|[0-9.]+ s) +1 .*}} in waits_later,
// CHECK-DAG: s {{([0-9.]+ us|[0-9]?[0-9]\.[0-9]+ ms) +1 .*}} in never_waits,

#include "latch.h"

static void* open_later(void* latch) {
  wait_until_reached(latch);
  usleep(400000);
  ((Latch*)latch)->is_open = 1;
  return NULL;
}

static void waits_at_once(Latch* latch) {
#pragma omp target is_device_ptr(latch)
  wait_at(latch);
}

static void waits_later(Latch* latch) {
#pragma omp target nowait is_device_ptr(latch)
  wait_at(latch);
#pragma omp taskwait
}

// The thread is busy with other things until the kernel may end.
static void never_waits(Latch* latch) {
#pragma omp target nowait is_device_ptr(latch)
  wait_at(latch);
  while (!latch->is_open) {
    usleep(1000);
  }
#pragma omp taskwait
}

static void keep_waiting(void (*body)(Latch*)) {
  Latch* latch = make_latch(false);
  pthread_t opener;
  pthread_create(&opener, NULL, open_later, latch);
  body(latch);
  pthread_join(opener, NULL);
  free_latch(latch);
}

int main(void) {
  keep_waiting(waits_at_once);
  keep_waiting(waits_later);
  keep_waiting(waits_later);
  keep_waiting(never_waits);
  return finish();
}
