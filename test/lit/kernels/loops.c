// Every iteration runs once, however the loop's constructs are split and whatever its limits.
// RUN: %cc %s -o %t && %run %t

#include <limits.h>

#include "expect.h"
#include "inputs/pragma.h"

enum { kCount = 300 };

static void teams_loop_under_target(void) {
  int visits[kCount] = {0};
#pragma omp target map(visits)
#pragma omp teams loop
  for (int i = 0; i < kCount; i++) {
    visits[i] += 1;
  }
  EXPECT_EACH(i, kCount, visits[i], 1);
}

static void teams_loop_with_clauses(void) {
  int sum = 0, row = -1, column = -1;
#pragma omp target map(sum, row, column)
#pragma omp teams loop num_teams(3) collapse(2) reduction(+ : sum) lastprivate(row, column)
  for (row = 0; row < 20; row++) {
    for (column = 0; column < 15; column++) {
      sum += row * 15 + column;
    }
  }
  EXPECT_EQ(sum, kCount * (kCount - 1) / 2);
  EXPECT_EQ(row, 20);
  EXPECT_EQ(column, 15);
}

__attribute__((noinline)) static void visit(int* count) {
  *count += 1;
}

static void teams_loop_with_a_call_or_a_region(void) {
  int visits[kCount] = {0};
#pragma omp target map(visits)
#pragma omp teams loop num_teams(3)
  for (int i = 0; i < kCount; i++) {
    visit(&visits[i]);
  }
#pragma omp target map(visits)
#pragma omp teams loop num_teams(3)
  for (int i = 0; i < kCount; i += 30) {
#pragma omp parallel for
    for (int j = 0; j < 30; j++) {
      visits[i + j] += 2;
    }
  }
  EXPECT_EACH(i, kCount, visits[i], 3);
}

static void teams_loop_with_a_team_variable(void) {
  int base = 5, values[kCount] = {0}, scratch = 0;
#pragma omp target map(values)
#pragma omp teams loop num_teams(3) firstprivate(base) private(scratch)
  for (int i = 0; i < kCount; i++) {
    scratch = base + i;
    values[i] += scratch;
  }
  EXPECT_EACH(i, kCount, values[i], 5 + i);
}

#define EXPECT_LAST(...)                                                              \
  {                                                                                   \
    int last = -1;                                                                    \
    OMP(target teams distribute parallel for lastprivate(last) map(last) __VA_ARGS__) \
    for (int i = 0; i < count; i++) {                                                 \
      last = i;                                                                       \
    }                                                                                 \
    EXPECT_EQ(last, count - 1);                                                       \
  }

static void lastprivate_under_any_schedule(void) {
  int count = scaled(1000, kCount), five = 5;
  EXPECT_LAST(schedule(static, 1));
  EXPECT_LAST(schedule(static));
  EXPECT_LAST(schedule(static, 4));
  EXPECT_LAST(schedule(dynamic));
  EXPECT_LAST(schedule(guided));
  EXPECT_LAST(num_threads(five) thread_limit(64));
  EXPECT_LAST(if (parallel : count < 100));
}

// The threads that finish first would take the slow one's iterations, after the last.
static void lastprivate_of_an_uneven_dynamic_loop(void) {
  const int count = scaled(1000, 100);
  for (int round = 0; round < scaled(1000, 1); round++) {
    int last = -1;
#pragma omp target parallel for lastprivate(last) map(last) schedule(dynamic)
    for (int i = 0; i < count; i++) {
      last = i;
      for (volatile int delay = 0; i < count / 3 && delay < 100; delay++) {
      }
    }
    EXPECT_EQ(last, count - 1);
  }
}

static void huge_chunks(void) {
  int visits[kCount] = {0}, chunk = INT_MAX - 1;
#pragma omp target teams distribute parallel for num_teams(3) dist_schedule(static, chunk) \
    map(visits)
  for (int i = 0; i < kCount; i++) {
    visits[i] += 1;
  }
#pragma omp target parallel for num_threads(5) schedule(static, chunk / 2 + 2) map(visits)
  for (int i = 0; i < kCount; i++) {
    visits[i] += 2;
  }
#pragma omp target parallel for num_threads(5) schedule(dynamic, chunk) map(visits)
  for (int i = 0; i < kCount; i++) {
    visits[i] += 4;
  }
  EXPECT_EACH(i, kCount, visits[i], 7);
}

// A loop that has wrapped round would never end, so it stops the program.
#define EXPECT_BOTH_ENDS(Type, limit)                                 \
  {                                                                   \
    Type count = (limit) - 1;                                         \
    int ends = 0;                                                     \
    OMP(target teams distribute parallel for map(ends))               \
    for (Type i = 0; i < count; i++) {                                \
      if (i < 1024 || i >= count - 1024) {                            \
        if (__atomic_fetch_add(&ends, 1, __ATOMIC_RELAXED) >= 2048) { \
          abort();                                                    \
        }                                                             \
      }                                                               \
    }                                                                 \
    EXPECT_EQ(ends, 2048);                                            \
  }

static void counts_near_the_limit_of_a_type(void) {
  SKIP_IF(!has_feature("hardware") && !(has_feature("host") && has_feature("full")),
          "it takes too long here");
  EXPECT_BOTH_ENDS(int, INT_MAX);
  EXPECT_BOTH_ENDS(unsigned, UINT_MAX);
}

static void search_over_bytes(void) {
  char text[40] = "the quick brown fox jumps";
  int length = scaled(25, 24);
  bool found = false;
#pragma omp target map(to : text) map(from : found)
  {
    bool seen = false;
    for (int i = 0; i < length; i++) {
      if (text[i] == 'x') {
        seen = true;
      }
    }
    found = seen;
  }
  EXPECT(found);
}

static void teams_loop_shares_the_teams_variable(void) {
  int counter = 0, tickets[kCount] = {0};
#pragma omp target map(tickets)
#pragma omp teams num_teams(1) firstprivate(counter)
#pragma omp loop
  for (int i = 0; i < kCount; i++) {
    tickets[__atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED)] += 1;
  }
  EXPECT_EACH(i, kCount, tickets[i], 1);
}

static void teams_loop_shares_the_targets_variable(void) {
  int counter = 0, tickets[kCount] = {0};
#pragma omp target map(tickets) firstprivate(counter)
#pragma omp teams loop num_teams(1)
  for (int i = 0; i < kCount; i++) {
    tickets[__atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED)] += 1;
  }
  EXPECT_EACH(i, kCount, tickets[i], 1);
}

static void huge_chunks_of_a_wide_loop(void) {
  int visits[kCount] = {0};
  long chunk = LONG_MAX - 1;
#pragma omp target parallel for num_threads(5) schedule(static, chunk) map(visits)
  for (long i = 0; i < kCount; i++) {
    visits[i] += 1;
  }
  EXPECT_EACH(i, kCount, visits[i], 1);
}

static void simd_under_a_condition(void) {
  for (int vectorise = 0; vectorise < 2; vectorise++) {
    int visits[kCount] = {0};
#pragma omp target teams distribute parallel for simd if (simd : vectorise) map(visits)
    for (int i = 0; i < kCount; i++) {
      visits[i] += 1;
    }
    EXPECT_EACH(i, kCount, visits[i], 1);
  }
}

static void ordered_among_threads_and_lanes(void) {
  int order[50], done = 0;
#pragma omp target parallel for simd ordered map(order, done) num_threads(5) schedule(static, 3)
  for (int i = 0; i < 50; i++) {
#pragma omp ordered threads simd
    order[done++] = i;
  }
  EXPECT_EACH(i, 50, order[i], i);
}

static void taskloop_that_ends_before_it_starts(void) {
  int end = 1, runs = 0;
#pragma omp target map(runs)
#pragma omp taskloop grainsize(2) shared(runs)
  for (int i = 5; i < end; i++) {
    runs = 1;
  }
  EXPECT_EQ(runs, 0);
}

int main(int argc, char** argv) {
  CASE(teams_loop_under_target);
  CASE(teams_loop_with_clauses);
  CASE(teams_loop_with_a_call_or_a_region);
  CASE(teams_loop_with_a_team_variable);
  CASE(lastprivate_under_any_schedule);
  CASE(lastprivate_of_an_uneven_dynamic_loop);
  CASE(huge_chunks);
  CASE(counts_near_the_limit_of_a_type);
  CASE(search_over_bytes);
  CASE(teams_loop_shares_the_teams_variable);
  CASE(teams_loop_shares_the_targets_variable);
  CASE(huge_chunks_of_a_wide_loop);
  CASE(simd_under_a_condition);
  CASE(ordered_among_threads_and_lanes);
  CASE(taskloop_that_ends_before_it_starts);
  return finish();
}
