// Keeps a kernel running until the host lets it go, so that a test can look at what else happens
// meanwhile. A runtime that waits where it should not makes the test fail, and not hang: a thread
// lets every latch go after twenty seconds.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include "device_memory.h"

typedef struct {
  volatile int is_reached, is_open, timed_out;
  pthread_t watchdog;
} Latch;

#pragma omp begin declare target
static inline void wait_at(Latch* latch) {
  latch->is_reached = 1;
  while (!latch->is_open) {
  }
}
#pragma omp end declare target

static inline void* open_at_last(void* argument) {
  Latch* latch = (Latch*)argument;
  for (int tick = 0; !latch->is_open; tick++) {
    latch->timed_out = tick == 20000;
    if (latch->timed_out) {
      latch->is_open = 1;
    }
    usleep(1000);
  }
  return NULL;
}

static inline Latch* make_latch(bool is_open) {
  Latch* latch = (Latch*)llvm_omp_target_alloc_host(sizeof(Latch), DEVICE);
  latch->is_reached = latch->timed_out = 0;
  latch->is_open = is_open;
  pthread_create(&latch->watchdog, NULL, open_at_last, latch);
  return latch;
}

static inline void wait_until_reached(Latch* latch) {
  while (!latch->is_reached) {
    usleep(100);
  }
}

static inline void free_latch(Latch* latch) {
  latch->is_open = 1;
  pthread_join(latch->watchdog, NULL);
  EXPECT(!latch->timed_out);
  llvm_omp_target_free_host(latch, DEVICE);
}

// A driver may wait for running kernels when it loads code or makes a stream, so the first run is
// with the latch open. What `body` does only while the latch is shut, it tells by `is_open`.
static inline void with_latch(void (*body)(Latch*)) {
  for (int round = 0; round < 2; round++) {
    Latch* latch = make_latch(round == 0);
    body(latch);
    free_latch(latch);
  }
}
