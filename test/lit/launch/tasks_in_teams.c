// Tasks in a teams region that no parallel region encloses.
// RUN: %cc %s -o %t && env KMP_TEAMS_THREAD_LIMIT=16 %run %t
// LLVM's device runtime has no task reductions.
// UNSUPPORTED: stock-runtime

#include "expect.h"

enum { kRows = 4, kColumns = 600 };

static void tasks_with_dependences(void) {
  for (int teams = 1; teams <= 2; teams++) {
    int cells[kRows] = {0};
#pragma omp target teams distribute num_teams(teams) thread_limit(2) map(cells)
    for (int row = 0; row < kRows; row++) {
#pragma omp task shared(cells) depend(out : cells[row])
      cells[row] = row;
#pragma omp task shared(cells) depend(inout : cells[row])
      cells[row] *= 3;
#pragma omp taskwait
    }
    EXPECT_EACH(i, kRows, cells[i], i * 3);
  }
}

// It has so many tasks that libomp would divide it in halves.
static void a_taskloop(void) {
  int sums[kRows];
#pragma omp target teams distribute num_teams(1) thread_limit(2) map(from : sums)
  for (int row = 0; row < kRows; row++) {
    int sum = 0;
#pragma omp taskloop grainsize(1) reduction(+ : sum)
    for (int column = 0; column < kColumns; column++) {
      sum += row;
    }
    sums[row] = sum;
  }
  EXPECT_EACH(i, kRows, sums[i], i * kColumns);
}

static void before_inside_and_after_a_parallel_region(void) {
  for (int threads = 1; threads <= 2; threads++) {
    int steps[kRows] = {0};
#pragma omp target teams distribute num_teams(1) thread_limit(2) map(steps)
    for (int row = 0; row < kRows; row++) {
#pragma omp task shared(steps)
      steps[row]++;
#pragma omp taskwait
#pragma omp parallel num_threads(threads)
#pragma omp single
#pragma omp task shared(steps)
      steps[row]++;
#pragma omp task shared(steps)
      steps[row]++;
#pragma omp taskwait
    }
    EXPECT_EACH(i, kRows, steps[i], 3);
  }
}

static void an_untied_task(void) {
  int steps = 0;
#pragma omp target teams num_teams(1) thread_limit(2) map(steps)
  for (int round = 0; round < 2; round++) {
#pragma omp distribute
    for (int row = 0; row < kRows; row++) {
#pragma omp task shared(steps) untied
      {
        steps++;
#pragma omp taskyield
        steps++;
      }
#pragma omp taskwait
    }
  }
  EXPECT_EQ(steps, 4 * kRows);
}

int main(int argc, char** argv) {
  CASE(tasks_with_dependences);
  CASE(a_taskloop);
  CASE(before_inside_and_after_a_parallel_region);
  CASE(an_untied_task);
  return finish();
}
