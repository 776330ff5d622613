// What the link's cheaper barriers must still order, and the totals that it keeps in registers.
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

enum { kThreads = 96, kRows = 7, kColumns = 300 };

// The lanes of a warp in lockstep cannot wait in two places.
static void threads_may_come_to_a_barrier_by_different_ways(void) {
  SKIP_IF(has_feature("amdgpu"), "its lanes run in lockstep");
  int out[kThreads] = {0}, size = 0;
#pragma omp target teams num_teams(1) thread_limit(kThreads) map(out, size)
  {
    int odd[kThreads], even[kThreads];
#pragma omp parallel
    {
      const int self = omp_get_thread_num(), next = (self + 1) % omp_get_num_threads();
      if (self % 2 != 0) {
        odd[self] = 10 * self;
#pragma omp barrier
        out[self] = even[next];
      } else {
        even[self] = 10 * self;
#pragma omp barrier
        out[self] = next % 2 != 0 ? odd[next] : even[next];
      }
#pragma omp masked
      size = omp_get_num_threads();
    }
  }
  EXPECT_EACH(i, size, out[i], 10 * ((i + 1) % size));
}

static void every_thread_sees_each_rows_totals(void) {
  static int in[kRows][kColumns], out[kRows][kColumns];
  EXPECT_EACH(i, kRows * kColumns, in[i / kColumns][i % kColumns] = i % 11, i % 11);
  const int sizes[] = {1, 5, 32, 64, 70, kThreads, 1000};
  for (int s = 0; s < 7; s++) {
    const int threads = sizes[s];
#pragma omp target teams distribute num_teams(2) thread_limit(kThreads) map(to : in) map(from : out)
    for (int r = 0; r < kRows; r++) {
      int sum = r, most = -1;
#pragma omp parallel for reduction(+ : sum) num_threads(threads)
      for (int c = 0; c < kColumns; c++) {
        sum += in[r][c];
      }
      sum *= 2;
#pragma omp parallel for reduction(max : most) reduction(+ : sum)
      for (int c = 0; c < kColumns; c++) {
        most = most > in[r][c] + c ? most : in[r][c] + c;
        sum += 1;
      }
#pragma omp parallel for
      for (int c = 0; c < kColumns; c++) {
        out[r][c] = 1000 * sum + most;
      }
    }
    for (int r = 0; r < kRows; r++) {
      int sum = r, most = -1;
      for (int c = 0; c < kColumns; c++) {
        sum += in[r][c];
        most = most > in[r][c] + c ? most : in[r][c] + c;
      }
      EXPECT_EACH(c, kColumns, out[r][c], 1000 * (2 * sum + kColumns) + most);
    }
  }
}

static void a_region_may_read_the_total_that_it_has_made(void) {
  int out[kThreads] = {0}, size = 0;
#pragma omp target teams num_teams(1) thread_limit(kThreads) map(out, size)
  {
    int sum = 3;
#pragma omp parallel
    {
#pragma omp for reduction(+ : sum)
      for (int i = 0; i < 100; i++) {
        sum += i;
      }
      out[omp_get_thread_num()] = sum;
#pragma omp masked
      size = omp_get_num_threads();
    }
  }
  EXPECT(size > 0);
  EXPECT_EACH(i, size, out[i], 4953);
}

int main(int argc, char** argv) {
  CASE(threads_may_come_to_a_barrier_by_different_ways);
  CASE(every_thread_sees_each_rows_totals);
  CASE(a_region_may_read_the_total_that_it_has_made);
  return finish();
}
