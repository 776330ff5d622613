// Parallel regions, and what the omp_get_* routines say in and around them.
//
// RUN: %cxx %s -o %t && %run %t
// RUN: env OMP_NUM_TEAMS=3 %run %t the_most_teams_are_the_settings

#include "inputs/modes.h"

static void every_thread_runs_once() {
  in_each_mode([](Cells& cells) { add(cells.at[omp_get_thread_num()], omp_get_num_threads()); },
               [](Cells& cells) {
                 EXPECT_EACH(i, 600, cells.at[i], i < cells.threads ? cells.threads : 0);
               });
}

static void nested_regions_have_one_thread() {
  in_each_mode(
      [](Cells& cells) {
        const int me = omp_get_thread_num();
        const int size = omp_get_num_threads();
        long* mine = &cells.at[me];
#pragma omp parallel num_threads(4)
        {
#pragma omp parallel for reduction(+ : mine[0])
          for (int i = 0; i < 10; i++) {
            mine[0] += omp_get_level() == 3 && omp_get_thread_num() == 0 &&
                       omp_get_num_threads() == 1 && omp_get_ancestor_thread_num(1) == me &&
                       omp_get_team_size(1) == size && omp_get_team_size(2) == 1 &&
                       omp_get_team_size(4) == -1 && omp_get_ancestor_thread_num(-1) == -1 &&
                       omp_get_active_level() == (size > 1) && omp_in_parallel() == (size > 1);
          }
#pragma omp barrier
        }
        *mine += omp_get_level() == 1 && omp_get_thread_num() == me ? 100 : 0;
      },
      [](Cells& cells) { EXPECT_EACH(i, cells.threads, cells.at[i], 110); });
}

static void orphaned_constructs(long* cells) {
#pragma omp for
  for (int i = 0; i < 7; i++) {
    cells[i] += omp_get_num_threads();
  }
#pragma omp single
  cells[7] += 1;
}

static void serial_code_is_a_team_of_one() {
  long cells[8] = {};
  int before[4], after[2];
#pragma omp target teams num_teams(1) map(cells) map(from : before, after)
  {
    before[0] = omp_get_thread_num();
    before[1] = omp_get_num_threads();
    before[2] = omp_get_level();
    before[3] = omp_in_parallel();
#pragma omp parallel num_threads(3)
    orphaned_constructs(cells);
    after[0] = omp_get_num_threads();
    after[1] = omp_get_level();
  }
#pragma omp target map(cells)
  {
    orphaned_constructs(cells);
#pragma omp parallel num_threads(9)
    orphaned_constructs(cells);
  }
  EXPECT_EACH(i, 4, before[i], i == 1);
  EXPECT_EACH(i, 2, after[i], i == 0);
  EXPECT_EACH(i, 8, cells[i], i < 7 ? 3 + 1 + 9 : 3);
}

static void regions_change_size(long* runs, int no) {
  for (int threads = 1; threads < 90; threads += 11) {
#pragma omp parallel num_threads(threads)
    {
#pragma omp barrier
      add(runs[0], omp_get_num_threads() == threads);
    }
  }
#pragma omp parallel if (no)
  add(runs[1], omp_get_level());
#pragma omp parallel
  add(runs[2], omp_get_num_threads() == omp_get_thread_limit());
  runs[3] = omp_get_thread_limit();
}

static void one_kernel_runs_many_regions() {
  long runs[2][4] = {};
  volatile int no = 0;
#pragma omp target map(runs)
  regions_change_size(runs[0], no);
#pragma omp target map(runs)
  {
    stay_generic();
    regions_change_size(runs[1], no);
  }
  for (long* run : runs) {
    EXPECT_EQ(run[0], 1 + 12 + 23 + 34 + 45 + 56 + 67 + 78 + 89);
    EXPECT_EQ(run[1], 1);
    EXPECT_EQ(run[2], run[3]);
    EXPECT(run[3] >= 96);
  }
}

static void controls_are_inherited_and_restored() {
  long sizes[5] = {};
  omp_sched_t kind;
  int chunk;
#pragma omp target map(sizes) map(from : kind, chunk)
  {
    omp_set_num_threads(7);
    omp_set_schedule(omp_sched_guided, 5);
#pragma omp parallel
    {
      add(sizes[0], 1);
      add(sizes[1], omp_get_max_threads());
      omp_set_num_threads(2);
      omp_set_schedule(omp_sched_dynamic, 1);
      add(sizes[2], omp_get_max_threads());
    }
#pragma omp parallel
    add(sizes[3], omp_get_max_threads());
    omp_get_schedule(&kind, &chunk);
    omp_set_max_active_levels(0);
#pragma omp parallel
    add(sizes[4], 1);
  }
  const long wanted[] = {7, 49, 14, 49, 1};
  EXPECT_EACH(i, 5, sizes[i], wanted[i]);
  EXPECT_EQ(kind, omp_sched_guided);
  EXPECT_EQ(chunk, 5);
}

static void teams_and_limits_are_as_asked() {
  for (int teams : {1, 3, 70}) {
    const int limit = teams + 36;
    long cells[70] = {};
#pragma omp target teams num_teams(teams) thread_limit(limit) map(cells)
#pragma omp parallel
    add(cells[omp_get_team_num()], omp_get_num_teams() == teams && omp_get_thread_limit() == limit);
    EXPECT_EACH(i, 70, cells[i], i < teams ? limit : 0);
  }
}

// The launch bound is then too small for a warp of workers beside the main thread's.
static void generic_kernel_with_a_tiny_limit() {
  long sum = 0, size = 0;
#pragma omp target teams num_teams(1) thread_limit(5) map(sum, size)
  {
    stay_generic();
#pragma omp parallel for reduction(+ : sum)
    for (int i = 1; i <= 20; i++) {
      sum += i;
    }
    size = omp_get_thread_limit();
  }
  EXPECT_EQ(sum, 210);
  EXPECT(size >= 1 && size <= 5);
}

// clang-format off
#define TEN(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define SEVENTY(F) TEN(F, 1) TEN(F, 2) TEN(F, 3) TEN(F, 4) TEN(F, 5) TEN(F, 6) TEN(F, 7)
#define DECLARE(n) long v##n = seed + n;
#define PLUS(n) + v##n
// clang-format on

static void region_with_seventy_variables() {
  long seed = 1, sums[2] = {};
  SEVENTY(DECLARE)
#pragma omp target parallel num_threads(3) map(sums)
  add(sums[0], SEVENTY(PLUS));
#pragma omp target map(sums)
  {
    stay_generic();
#pragma omp parallel num_threads(3)
    add(sums[1], SEVENTY(PLUS));
  }
  EXPECT_EACH(i, 2, sums[i], 3 * (70 + (10 + 79) * 35));
}

static void device_and_clock() {
  int number, count, initial;
  double elapsed, tick;
  const int last = omp_get_num_devices() - 1;
#pragma omp target device(last) map(from : number, count, initial, elapsed, tick)
  {
    number = omp_get_device_num();
    count = omp_get_num_devices();
    initial = omp_get_initial_device();
    tick = omp_get_wtick();
    const double start = omp_get_wtime();
    do {
      elapsed = omp_get_wtime() - start;
    } while (elapsed == 0);
  }
  EXPECT_EQ(number, last);
  EXPECT_EQ(count, last + 1);
  EXPECT_EQ(initial, omp_get_initial_device());
  EXPECT(tick > 0 && tick < 1e-6);
  EXPECT(elapsed > 0 && elapsed < 10);
}

// It is a bound on later teams constructs, and not the size of this launch.
static void the_most_teams_are_the_settings() {
  int most = -1;
#pragma omp target map(from : most)
  most = omp_get_max_teams();
  EXPECT_EQ(most, getenv("OMP_NUM_TEAMS") != nullptr ? 3 : 0);
}

int main(int argc, char** argv) {
  CASE(every_thread_runs_once);
  CASE(nested_regions_have_one_thread);
  CASE(serial_code_is_a_team_of_one);
  CASE(one_kernel_runs_many_regions);
  CASE(controls_are_inherited_and_restored);
  CASE(teams_and_limits_are_as_asked);
  CASE(generic_kernel_with_a_tiny_limit);
  CASE(region_with_seventy_variables);
  CASE(device_and_clock);
  CASE(the_most_teams_are_the_settings);
  return finish();
}
