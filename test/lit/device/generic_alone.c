// A program whose only kernel is generic. No reduction or other kernel here uses, and so keeps
// alive, the functions from which the optimiser builds its worker loop.
//
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

static void workers_run_the_region(void) {
  int ran[40] = {0};
#pragma omp target map(ran)
  {
    omp_set_num_threads(39);
#pragma omp parallel
    ran[omp_get_thread_num()] += 1;
  }
  EXPECT_EACH(i, 40, ran[i], i < 39);
}

int main(int argc, char** argv) {
  CASE(workers_run_the_region);
  return finish();
}
