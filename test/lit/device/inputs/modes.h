// Runs one parallel region in every kind of kernel, with teams of awkward sizes.
#pragma once

#include <initializer_list>

#include "expect.h"

struct Cells {
  int threads;  // what the region asked for
  int serial;   // written by the serial code, where there is some
  long at[600];
};

// The optimiser does not convert a kernel whose serial code calls this.
static inline void stay_generic() {
  omp_lock_t lock;
  omp_init_lock(&lock);
}

template <class Body>
static void run_spmd(Cells& cells) {
#pragma omp target parallel num_threads(cells.threads) map(cells)
  Body()(cells);
}

// When optimising, that is. The block has more threads than the region, so some sit it out.
template <class Body>
static void run_converted(Cells& cells) {
#pragma omp target teams num_teams(1) thread_limit(cells.threads + 3) map(cells)
  {
    cells.serial = 1;
#pragma omp parallel num_threads(cells.threads)
    Body()(cells);
  }
}

template <class Body>
static void run_generic(Cells& cells) {
#pragma omp target teams num_teams(1) thread_limit(cells.threads) map(cells)
  {
    stay_generic();
#pragma omp parallel
    Body()(cells);
  }
}

// `Body` is a lambda without captures, which every thread calls. `check` then runs on the host.
template <class Body, class Check>
static void in_each_mode(Body, Check check) {
  for (int threads : {1, 5, 64, 131}) {
    int mode = 0;
    for (auto run : {run_spmd<Body>, run_converted<Body>, run_generic<Body>}) {
      Cells cells = {threads};
      run(cells);
      const int failures = expect_failures;
      check(cells);
      if (expect_failures != failures) {
        const char* names[] = {"SPMD", "converted", "generic"};
        printf("  in a %s kernel with %d threads\n", names[mode], threads);
      }
      mode++;
    }
  }
}

static inline void add(long& cell, long amount) {
#pragma omp atomic
  cell += amount;
}
