// What the OpenMP side of each pattern includes.
#pragma once

#include <omp.h>

#include "bench/patterns/timing.h"

#define FINISH() _Pragma("omp taskwait")

static inline int report(const char* row, double figure, bool is_right) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return report_if(is_right && !on_host, row, figure);
}
