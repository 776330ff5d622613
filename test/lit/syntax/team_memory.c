// A global variable in a team's memory stays there, and so does a local of a bare kernel.
// RUN: %cc -fopenmp-extensions %s -o %t && %run %t
// REQUIRES: cuda || amdgpu
// UNSUPPORTED: stock-runtime

#include <ompx.h>

#include "expect.h"

enum { kThreads = 4 };

#pragma omp begin declare target
static int global[kThreads] __attribute__((loader_uninitialized));
int exported[kThreads] __attribute__((loader_uninitialized));
#pragma omp allocate(global, exported) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target

int main(void) {
  int sums[2 * kThreads];
#pragma omp target teams ompx_bare num_teams(2) thread_limit(kThreads) map(from : sums)
  {
    int local[kThreads];
#pragma omp allocate(local) allocator(omp_pteam_mem_alloc)
    const int thread = ompx_thread_id_x(), first = ompx_block_id_x() * kThreads;
    exported[thread] = global[thread] = local[thread] = first + thread;
    ompx_sync_block_acq_rel();
    sums[first + kThreads - 1 - thread] = exported[kThreads - 1 - thread] +
                                          global[kThreads - 1 - thread] +
                                          local[kThreads - 1 - thread];
  }
  EXPECT_EACH(i, 2 * kThreads, sums[i], 3 * i);
  return finish();
}
