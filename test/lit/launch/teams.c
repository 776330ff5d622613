// The shape of a launch: teams, threads, trip counts, and kernels in generic mode.
// RUN: %cc %s -o %t && %run %t
//
// RUN: %if gpu %{ env OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=64 %run %t the_environment_limits_the_shape %}

#include "device_memory.h"

enum { MOST = 3000 };

static int hits[MOST];

static void every_iteration_runs_once(void) {
  static const int kCounts[] = {0, 1, 31, 33, 64, 255, 257, 1000, MOST - 1};
  for (size_t round = 0; round < sizeof kCounts / sizeof kCounts[0]; round++) {
    int count = kCounts[round];
    memset(hits, 0, sizeof hits);
#pragma omp target teams distribute parallel for map(tofrom : hits)
    for (int i = 0; i < count; i++) {
      hits[i] += 1;
    }
    EXPECT_EACH(i, MOST, hits[i], i < count);
  }
}

static void a_long_loop_is_covered(void) {
  long count = scaled(5000011, 20011);
  char* marks = calloc(count, 1);
#pragma omp target teams distribute parallel for map(tofrom : marks[0 : count])
  for (long i = 0; i < count; i++) {
    marks[i] += (char)(1 + i % 3);
  }
  EXPECT_EACH(i, count, marks[i], 1 + i % 3);
  free(marks);
}

static void collapsed_and_descending_loops_are_covered(void) {
  memset(hits, 0, sizeof hits);
#pragma omp target teams distribute parallel for collapse(2) map(tofrom : hits)
  for (int row = 12; row >= 0; row -= 2) {
    for (int column = 0; column < 37; column++) {
      hits[row * 37 + column] += 1;
    }
  }
  EXPECT_EACH(i, 14 * 37, hits[i], i / 37 % 2 == 0);
}

static void a_plain_region_has_one_thread(void) {
  int runs = 0, teams = 0, threads = 0;
#pragma omp target map(tofrom : runs, teams, threads)
  {
#pragma omp atomic
    runs += 1;
    teams = omp_get_num_teams();
    threads = omp_get_num_threads();
  }
  EXPECT(runs == 1 && teams == 1 && threads == 1);
}

static void num_teams_is_honoured(void) {
  for (int wanted = 1; wanted <= 7; wanted += 3) {
    int teams = 0;
    memset(hits, 0, sizeof hits);
#pragma omp target teams num_teams(wanted) map(tofrom : hits, teams)
    {
      hits[omp_get_team_num()] += 1;
      if (omp_get_team_num() == 0) {
        teams = omp_get_num_teams();
      }
    }
    // libomp, which runs the CPU device's teams, makes no more than there are cores.
    EXPECT(has_feature("gpu") ? teams == wanted : teams >= 1 && teams <= wanted);
    EXPECT_EACH(i, 16, hits[i], i < teams);
  }
}

static void thread_limit_is_honoured(void) {
  for (int limit = 1; limit <= 128; limit = limit * 3 + 1) {
    int threads = 0, arrivals = 0;
#pragma omp target teams num_teams(1) thread_limit(limit) map(tofrom : threads, arrivals)
#pragma omp parallel
    {
#pragma omp atomic
      arrivals += 1;
      if (omp_get_thread_num() == 0) {
        threads = omp_get_num_threads();
      }
    }
    EXPECT(threads >= 1 && threads <= limit);
    EXPECT_EQ(arrivals, threads);
  }
}

static void num_threads_is_honoured(void) {
  memset(hits, 0, sizeof hits);
#pragma omp target parallel num_threads(5) map(tofrom : hits)
  hits[omp_get_thread_num()] += omp_get_num_threads();
  EXPECT_EACH(i, 64, hits[i], i < 5 ? 5 : 0);
}

static void the_environment_limits_the_shape(void) {
  SKIP_IF(!getenv("OMP_NUM_TEAMS"), "it has a run of its own");
  int teams = 0, threads = 0;
#pragma omp target teams distribute parallel for map(from : teams, threads)
  for (int i = 0; i < 2000; i++) {
    if (i == 0) {
      teams = omp_get_num_teams();
      threads = omp_get_num_threads();
    }
  }
  EXPECT(teams >= 1 && teams <= 3);
  EXPECT(threads >= 1 && threads <= 64);
}

// Called through a pointer, it cannot be analysed, so its kernel stays in generic mode.
#pragma omp declare target
static int twice(int value) {
  return 2 * value;
}
#pragma omp end declare target

static void serial_code_lies_between_parallel_regions(void) {
  enum { kRows = 5, kColumns = 70 };
  int serial_runs[kRows] = {0};
  memset(hits, 0, sizeof hits);
#pragma omp target teams distribute map(tofrom : hits, serial_runs)
  for (int row = 0; row < kRows; row++) {
    int (*volatile opaque)(int) = twice;
    int shared = opaque(row);
#pragma omp parallel for
    for (int column = 0; column < kColumns; column++) {
      hits[row * kColumns + column] = shared;
    }
    serial_runs[row] += 1;
    shared = hits[row * kColumns + kColumns - 1] + 100;
#pragma omp parallel for
    for (int column = 0; column < kColumns; column++) {
      hits[row * kColumns + column] += shared;
    }
  }
  EXPECT_EACH(i, kRows, serial_runs[i], 1);
  EXPECT_EACH(i, kRows * kColumns, hits[i], 4 * (i / kColumns) + 100);
}

static void a_barrier_orders_a_teams_threads(void) {
  enum { kThreads = 8 };
  int written[kThreads] = {0}, seen[kThreads] = {0};
#pragma omp target parallel num_threads(kThreads) map(tofrom : written, seen)
  {
    int me = omp_get_thread_num();
    written[me] = 10 + me;
#pragma omp barrier
    seen[me] = written[kThreads - 1 - me];
  }
  EXPECT_EACH(i, kThreads, seen[i], 10 + kThreads - 1 - i);
}

int main(int argc, char** argv) {
  CASE(every_iteration_runs_once);
  CASE(a_long_loop_is_covered);
  CASE(collapsed_and_descending_loops_are_covered);
  CASE(a_plain_region_has_one_thread);
  CASE(num_teams_is_honoured);
  CASE(thread_limit_is_honoured);
  CASE(num_threads_is_honoured);
  CASE(the_environment_limits_the_shape);
  CASE(serial_code_lies_between_parallel_regions);
  CASE(a_barrier_orders_a_teams_threads);
  return finish();
}
