// Timing and reporting for the patterns, which are C, and for their twins. Each prints one row.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { kRounds = 5 };

static inline double now_in_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

// Sizes pass through here, so that no compiler knows them.
static inline int opaque(int size) {
  volatile int kept = size;
  return kept;
}

// Declares `best`, the least time of one of `count` repeats in any round. It is a macro so that the
// compiler sees the statement in a plain loop, as it would in an application. FINISH() is the
// includer's wait for the device.
#define MEASURE(best, count, ...)                                 \
  double best = INFINITY;                                         \
  for (int round = 0; round < kRounds; ++round) {                 \
    const double start = now_in_microseconds();                   \
    for (int repeat = 0; repeat < (count); ++repeat) {            \
      __VA_ARGS__;                                                \
    }                                                             \
    FINISH();                                                     \
    best = fmin(best, (now_in_microseconds() - start) / (count)); \
  }

// Returns the program's exit status.
static inline int report_if(bool is_right, const char* row, double figure) {
  if (!is_right) {
    printf("WRONG: %s\n", row);
    return 1;
  }
  printf("%-22s %12.3f\n", row, figure);
  return 0;
}
