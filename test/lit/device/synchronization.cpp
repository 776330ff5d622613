// Barriers, single, masked, critical and locks.
//
// RUN: %cxx %s -o %t && %run %t

#include "inputs/modes.h"

static void barriers_separate_rounds() {
  in_each_mode(
      [](Cells& cells) {
        const int me = omp_get_thread_num();
        for (int round = 0; round < 6; round++) {
          cells.at[me] = round * 1000 + me;
#pragma omp barrier
          const int other = (me + 67) % cells.threads;
          cells.at[300 + me] += cells.at[other] == round * 1000 + other;
#pragma omp barrier
        }
      },
      [](Cells& cells) { EXPECT_EACH(i, cells.threads, cells.at[300 + i], 6); });
}

static void one_thread_is_picked() {
  in_each_mode(
      [](Cells& cells) {
#pragma omp single
        add(cells.at[0], 1);
        add(cells.at[1], cells.at[0]);
#pragma omp masked
        add(cells.at[2], 1 + omp_get_thread_num());
#pragma omp masked filter(4)
        add(cells.at[3], 1 + omp_get_thread_num());
#pragma omp flush
      },
      [](Cells& cells) {
        const long wanted[] = {1, cells.threads, 1, cells.threads > 4 ? 5 : 0};
        EXPECT_EACH(i, 4, cells.at[i], wanted[i]);
      });
}

static void copyprivate_reaches_every_thread() {
  in_each_mode(
      [](Cells& cells) {
        char small = 0;
        long many[20] = {};
#pragma omp single copyprivate(small, many)
        {
          small = 7;
          many[0] = cells.threads;
          many[19] = 1000;
        }
        cells.at[omp_get_thread_num()] = small + many[0] + many[19];
      },
      [](Cells& cells) { EXPECT_EACH(i, cells.threads, cells.at[i], 1007 + cells.threads); });
}

// Not atomic, and slow enough to lose an update without exclusion.
static void increment(volatile long& cell) {
  const long before = cell;
  cell = -1;
  cell = before + 1;
}

static void critical_regions_exclude() {
  in_each_mode(
      [](Cells& cells) {
#pragma omp critical
        increment(cells.at[0]);
        if (omp_get_thread_num() % 2 == 0) {
#pragma omp critical(named) hint(omp_sync_hint_contended)
          increment(cells.at[1]);
        }
      },
      [](Cells& cells) {
        EXPECT_EQ(cells.at[0], cells.threads);
        EXPECT_EQ(cells.at[1], (cells.threads + 1) / 2);
      });

  long count = 0;
#pragma omp target teams distribute parallel for num_teams(6) thread_limit(35) map(count)
  for (int i = 0; i < 300; i++) {
#pragma omp critical
    increment(count);
  }
  EXPECT_EQ(count, 300);
}

static void locks_exclude_teams_and_warps() {
  long count = 0;
  omp_lock_t lock;
#pragma omp target data map(alloc : lock) map(count)
  {
#pragma omp target map(lock)
    omp_init_lock(&lock);
#pragma omp target teams num_teams(9) thread_limit(200) map(lock, count)
#pragma omp parallel
    for (int i = 0; i < 3 && omp_get_thread_num() % 4 == 0 && omp_get_thread_num() < 16; i++) {
      omp_set_lock(&lock);
      increment(count);
      omp_unset_lock(&lock);
    }
#pragma omp target map(lock)
    omp_destroy_lock(&lock);
  }
  EXPECT_EQ(count, 9 * 4 * 3);
}

// Where lanes run in lockstep, a kernel that waits gives each thread a whole warp.
static long team_that_waits() {
  return has_feature("amdgpu") ? 1024 / (has_feature("radeon") ? 32 : 64) : 70;
}

static void lanes_take_turns_with_test_lock() {
  long count = 0;
#pragma omp target map(count)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(70)
    for (bool done = false; !done;) {
      if (omp_test_lock(&lock)) {
        increment(count);
        omp_unset_lock(&lock);
        done = true;
      }
    }
  }
  EXPECT_EQ(count, team_that_waits());
}

static void lanes_contend_for_a_lock() {
  long count = 0;
#pragma omp target map(count)
  {
    omp_lock_t lock;
    omp_init_lock_with_hint(&lock, omp_sync_hint_contended);
#pragma omp parallel num_threads(70)
    {
      omp_set_lock(&lock);
      increment(count);
      omp_unset_lock(&lock);
    }
  }
  EXPECT_EQ(count, team_that_waits());
}

static void nested_locks_count() {
  int seen[4];
#pragma omp target map(from : seen)
  {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(2)
    {
      const bool first = omp_get_thread_num() == 0;
      if (first) {
        omp_set_nest_lock(&lock);
        omp_set_nest_lock(&lock);
        seen[0] = omp_test_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
      }
#pragma omp barrier
      if (!first) {
        seen[1] = omp_test_nest_lock(&lock);
      }
#pragma omp barrier
      if (first) {
        omp_unset_nest_lock(&lock);
      }
#pragma omp barrier
      if (!first) {
        seen[2] = omp_test_nest_lock(&lock);
        seen[3] = omp_test_nest_lock(&lock);
      }
    }
  }
  const int wanted[] = {3, 0, 1, 2};
  EXPECT_EACH(i, 4, seen[i], wanted[i]);
}

int main(int argc, char** argv) {
  CASE(barriers_separate_rounds);
  CASE(one_thread_is_picked);
  CASE(copyprivate_reaches_every_thread);
  CASE(critical_regions_exclude);
  CASE(locks_exclude_teams_and_warps);
  CASE(lanes_take_turns_with_test_lock);
  CASE(lanes_contend_for_a_lock);
  CASE(nested_locks_count);
  return finish();
}
