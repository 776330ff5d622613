// Worksharing loops and distribute, under every schedule.
//
// RUN: %cxx %s -o %t && %run %t

#include <limits.h>

#include "inputs/modes.h"

static void static_schedules_are_as_asked() {
  in_each_mode(
      [](Cells& cells) {
#pragma omp for schedule(static, 3) nowait
        for (int i = 0; i < 200; i++) {
          cells.at[i] += 1 + omp_get_thread_num();
        }
#pragma omp for schedule(static) nowait
        for (unsigned long i = 200; i < 400; i++) {
          cells.at[i] += 1 + omp_get_thread_num();
        }
#pragma omp for schedule(static, 1 << 30)
        for (unsigned i = 400; i < 600; i++) {
          cells.at[i] += 1 + omp_get_thread_num();
        }
      },
      [](Cells& cells) {
        EXPECT_EACH(i, 200, cells.at[i], 1 + i / 3 % cells.threads);
        const long length = 200 / cells.threads, longer = 200 % cells.threads;
        const long in_longer = longer * (length + 1);
        EXPECT_EACH(i, 200, cells.at[200 + i],
                    1 + (i < in_longer ? i / (length + 1) : longer + (i - in_longer) / length));
        EXPECT_EACH(i, 200, cells.at[400 + i], 1);
      });
}

static void dispatched_schedules_cover_the_loop() {
  in_each_mode(
      [](Cells& cells) {
        for (int count : {0, 1, 190}) {
#pragma omp for schedule(dynamic, 4) nowait
          for (int i = 0; i < count; i++) {
            add(cells.at[i], 1);
            cells.at[400 + i] = omp_get_thread_num();
          }
#pragma omp for schedule(guided, 2) nowait
          for (long i = count - 1; i >= 0; i--) {
            add(cells.at[i], 10);
          }
#pragma omp for schedule(auto)
          for (unsigned i = 0; i < 3U * count; i += 3) {
            add(cells.at[i / 3], 100);
          }
        }
      },
      [](Cells& cells) {
        EXPECT_EACH(i, 200, cells.at[i], i == 0 ? 222 : (i < 190 ? 111 : 0));
        EXPECT_EACH(i, 190, cells.at[400 + i], cells.at[400 + i / 4 * 4]);
      });
}

static void runtime_schedule_and_nested_dynamic_loops() {
  in_each_mode(
      [](Cells& cells) {
        omp_set_schedule(omp_sched_static, 2);
#pragma omp for schedule(runtime)
        for (int i = 0; i < 150; i++) {
          cells.at[i] += 1 + omp_get_thread_num();
        }
        omp_set_schedule(omp_sched_dynamic, 0);
#pragma omp for schedule(runtime)
        for (int i = 0; i < 20; i++) {
#pragma omp parallel for schedule(dynamic)
          for (int j = 0; j < 5; j++) {
            cells.at[200 + i * 5 + j] += 1;
          }
        }
      },
      [](Cells& cells) {
        EXPECT_EACH(i, 150, cells.at[i], 1 + i / 2 % cells.threads);
        EXPECT_EACH(i, 101, cells.at[200 + i], i < 100);
      });
}

static void last_iteration_is_known() {
  in_each_mode(
      [](Cells& cells) {
        static long a, b, c, d;
#pragma omp for lastprivate(a)
        for (int i = 0; i < 70; i++) {
          a = i;
        }
#pragma omp for lastprivate(b) schedule(static)
        for (int i = 0; i < 3; i++) {
          b = i;
        }
#pragma omp for lastprivate(c) schedule(dynamic, 3) collapse(2)
        for (int i = 0; i < 7; i++) {
          for (int j = 0; j < 10; j++) {
            c = i * 100 + j;
          }
        }
#pragma omp sections lastprivate(d)
        {
#pragma omp section
          d = 1, add(cells.at[4], 1);
#pragma omp section
          d = 2, add(cells.at[4], 10);
#pragma omp section
          d = 3, add(cells.at[4], 100);
        }
#pragma omp single
        {
          cells.at[0] = a, cells.at[1] = b, cells.at[2] = c, cells.at[3] = d;
          a = b = c = d = -1;
        }
      },
      [](Cells& cells) {
        const long wanted[] = {69, 2, 609, 3, 111};
        EXPECT_EACH(i, 5, cells.at[i], wanted[i]);
      });
}

static void ordered_regions_run_in_order() {
  in_each_mode(
      [](Cells& cells) {
        long& next = cells.at[599];
#pragma omp for ordered schedule(static, 2)
        for (int i = 0; i < 140; i++) {
          cells.at[300 + i] = omp_get_thread_num();
#pragma omp ordered
          cells.at[next++] = i;
        }
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 60; i++) {
          if (i % 2 == 0) {
#pragma omp ordered
            cells.at[next++] = 140 + i / 2;
          }
        }
#pragma omp for ordered
        for (int i = 0; i < 9; i++) {
#pragma omp ordered
          cells.at[next++] = 170 + i;
        }
      },
      [](Cells& cells) {
        EXPECT_EACH(i, 179, cells.at[i], i);
        EXPECT_EACH(i, 140, cells.at[300 + i], i / 2 % cells.threads);
      });
}

// A value that the loop carries invites the optimiser to split it in two.
static void ordered_loop_with_a_reduction() {
  int digits = 0;
  int sum = 0;
#pragma omp target parallel for ordered reduction(+ : sum) map(digits)
  for (int i = 1; i <= 5; i++) {
    sum += i;
#pragma omp ordered
    digits = digits * 10 + i;
  }
  EXPECT_EQ(digits, 12345);
  EXPECT_EQ(sum, 15);
}

static void doacross_iterations_wait_for_their_sinks() {
  in_each_mode(
      [](Cells& cells) {
#pragma omp for ordered(2)
        for (int i = 0; i < 9; i++) {
          for (int j = 0; j < 8; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            cells.at[i * 8 + j] =
                i == 0 || j == 0 ? 1 : cells.at[(i - 1) * 8 + j] + cells.at[i * 8 + j - 1];
#pragma omp ordered depend(source)
          }
        }
      },
      // Paths across the grid: 15 choose 7.
      [](Cells& cells) { EXPECT_EQ(cells.at[71], 6435); });
}

static void distribute_covers_any_count() {
  static int cells[1001];
  for (int count : {0, 1, 2, 63, 1000}) {
    memset(cells, 0, sizeof cells);
    int last = -1;
#pragma omp target teams distribute parallel for map(cells, last) lastprivate(last)
    for (int i = 0; i < count; i++) {
      cells[i] += 1;
      last = i;
    }
#pragma omp target teams distribute num_teams(7) map(cells)
    for (long i = 0; i < count; i++) {
      cells[i] += 10;
    }
#pragma omp target teams distribute parallel for schedule(dynamic, 5) num_teams(3) \
    thread_limit(37) map(cells)
    for (unsigned i = 0; i < (unsigned)count; i++) {
      cells[i] += 100;
    }
    EXPECT_EACH(i, 1001, cells[i], i < count ? 111 : 0);
    EXPECT(count == 0 || last == count - 1);
  }
}

// A reduction is where the runtime would most like a chunk of its own.
static void dist_schedule_is_as_asked() {
  constexpr int kCount = 5000;
  static int team[kCount], thread[kCount];
  long sum = 0;
#pragma omp target teams distribute parallel for dist_schedule(static, 128) schedule(static, 1) \
    num_teams(3) thread_limit(128) reduction(+ : sum) map(from : team, thread)
  for (int i = 0; i < kCount; i++) {
    team[i] = omp_get_team_num();
    thread[i] = omp_get_thread_num();
    sum += i;
  }
  EXPECT_EQ(sum, kCount * (kCount - 1L) / 2);
  EXPECT_EACH(i, kCount, team[i], i / 128 % 3);
  EXPECT_EACH(i, kCount, thread[i], i % 128);
}

template <class T>
static void sum_to(T count) {
  unsigned long sum = 0, marks = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (T i = 0; i < count; i++) {
    sum += i;
  }
#pragma omp target teams distribute parallel for map(marks)
  for (T i = 0; i < count; i++) {
    if (i % (1 << 20) == 0 || i == count - 1) {
#pragma omp atomic
      marks += 1;
    }
  }
  EXPECT_EQ(sum, (unsigned long)((__int128)count * (count - 1) / 2));
  EXPECT_EQ(marks, (count - 2) / (1 << 20) + 2);
}

static void counts_at_and_past_32_bits() {
  SKIP_IF(has_feature("simulator"), "it takes billions of iterations");
  sum_to<int>(INT_MAX);
  sum_to<unsigned>(UINT_MAX - 5000);
  sum_to<long>((1L << 32) + 12345);
}

int main(int argc, char** argv) {
  CASE(static_schedules_are_as_asked);
  CASE(dispatched_schedules_cover_the_loop);
  CASE(runtime_schedule_and_nested_dynamic_loops);
  CASE(last_iteration_is_known);
  CASE(ordered_regions_run_in_order);
  CASE(ordered_loop_with_a_reduction);
  CASE(doacross_iterations_wait_for_their_sinks);
  CASE(distribute_covers_any_count);
  CASE(dist_schedule_is_as_asked);
  CASE(counts_at_and_past_32_bits);
  return finish();
}
