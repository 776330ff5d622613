// ompx_bare kernels, the routines of <ompx.h>, and dynamic shared memory.
//
// RUN: %cc -fopenmp-extensions %s -o %t && %run %t

#include <ompx.h>

#include "expect.h"

static void bare_kernel_has_the_grid_it_asks_for(void) {
  int cells[3 * 37] = {0};
#pragma omp target teams ompx_bare num_teams(3) thread_limit(37) map(cells)
  cells[ompx_block_id_x() * ompx_block_dim_x() + ompx_thread_id_x()] +=
      ompx_grid_dim_x() * 10 + ompx_block_dim_y() + ompx_thread_id_z();
  EXPECT_EACH(i, 3 * 37, cells[i], 31);
}

static void bare_kernel_in_three_dimensions(void) {
#if __clang_major__ >= 22
  int cells[24][30] = {{0}};
#pragma omp target teams ompx_bare num_teams(2, 3, 4) thread_limit(5, 3, 2) map(cells)
  cells[(ompx_block_id_z() * 3 + ompx_block_id_y()) * 2 + ompx_block_id_x()]
       [(ompx_thread_id_z() * 3 + ompx_thread_id_y()) * 5 + ompx_thread_id_x()] +=
      ompx_grid_dim_z() * 10 + ompx_block_dim_z();
  EXPECT_EACH(i, 24 * 30, cells[i / 30][i % 30], 42);
#else
  SKIP_IF(true, "clang 19 takes one dimension");
#endif
}

static void lanes_vote_and_shuffle(void) {
  unsigned long votes[32];
  double shuffled[32];
#pragma omp target teams ompx_bare num_teams(1) thread_limit(32) map(from : votes, shuffled)
  {
    const unsigned long all = 0xffffffff;
    const int lane = ompx_thread_id_x();
    votes[lane] = ompx_ballot_sync(all, lane % 4 == 1);
    shuffled[lane] = ompx_shfl_down_sync_d(all, lane + 0.5, 3, 16) +
                     ompx_shfl_down_sync_f(all, 0.5F, 1, 32) +
                     100 * ompx_shfl_down_sync_i(all, lane, 0, 32) +
                     (ompx_shfl_down_sync_l(all, 1L << 40, 1, 32) >> 40);
  }
  EXPECT_EACH(i, 32, votes[i], 0x22222222);
  EXPECT_EACH(i, 32, shuffled[i], (i % 16 < 13 ? i + 3 : i) + 2 + 100 * i);
}

static void dynamic_shared_memory(void) {
  int bare[2][100], ordinary[2][100];
#pragma omp target teams ompx_bare num_teams(2) thread_limit(100) ompx_dyn_cgroup_mem(8000) \
    map(from : bare)
  {
    int* shared = (int*)llvm_omp_target_dynamic_shared_alloc();
    const int me = ompx_thread_id_x();
    shared[me * 20] = ompx_block_id_x() * 100 + me;
    ompx_sync_block_acq_rel();
    bare[ompx_block_id_x()][me] = shared[(99 - me) * 20];
  }
#pragma omp target teams num_teams(2) thread_limit(100) ompx_dyn_cgroup_mem(8000) \
    map(from : ordinary)
#pragma omp parallel
  {
    int* shared = (int*)llvm_omp_target_dynamic_shared_alloc();
    const int me = omp_get_thread_num();
    shared[me * 20] = omp_get_team_num() * 100 + me;
#pragma omp barrier
    ordinary[omp_get_team_num()][omp_get_thread_num()] = shared[(99 - me) * 20];
  }
  EXPECT_EACH(i, 200, bare[i / 100][i % 100], i / 100 * 100 + 99 - i % 100);
  EXPECT_EACH(i, 200, ordinary[i / 100][i % 100], i / 100 * 100 + 99 - i % 100);
}

int main(int argc, char** argv) {
  CASE(bare_kernel_has_the_grid_it_asks_for);
  CASE(bare_kernel_in_three_dimensions);
  CASE(lanes_vote_and_shuffle);
  CASE(dynamic_shared_memory);
  return finish();
}
