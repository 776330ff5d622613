// A loop on a CPU has teams of one thread, each with one slice of it, unless the program asks.
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

enum { kMost = 1000 };

static void expect_slices(const int* teams, int count) {
  EXPECT_EQ(teams[0], 0);
  EXPECT_EACH(i, count - 1, teams[i + 1] - teams[i] == 0 || teams[i + 1] - teams[i] == 1, true);
  EXPECT(count == 1 || teams[count - 1] > 0);
}

static void each_team_has_a_slice(void) {
  for (int count = 1; count <= kMost; count += 1 + count / 3) {
    int teams[kMost], visits[kMost] = {0}, threads = 0, last = -1;
#pragma omp target teams distribute parallel for map(teams, visits, last) lastprivate(last) \
    reduction(max : threads)
    for (int i = 0; i < count; i++) {
      teams[i] = omp_get_team_num();
      visits[i] += 1;
      threads = omp_get_num_threads();
      last = i;
    }
    expect_slices(teams, count);
    EXPECT_EACH(i, kMost, visits[i], i < count);
    EXPECT(threads == 1 && last == count - 1);
  }
}

static void there_may_be_more_teams_than_iterations(void) {
  for (int count = 1; count < 12; count++) {
    int sum = 0, last = -1;
#pragma omp target teams distribute parallel for num_teams(9) map(last) lastprivate(last) \
    reduction(+ : sum)
    for (int i = 0; i < count; i++) {
      sum += i + omp_get_num_teams();
      last = i;
    }
    EXPECT(sum == count * (count - 1) / 2 + 9 * count && last == count - 1);
  }
}

static void distribute_alone_is_sliced_too(void) {
  for (int count = 1; count <= kMost; count += 1 + count / 3) {
    int visits[kMost] = {0}, last = -1;
#pragma omp target teams distribute map(visits, last) lastprivate(last)
    for (int i = 0; i < count; i++) {
      visits[i] += 1;
      last = i;
    }
    EXPECT_EACH(i, kMost, visits[i], i < count);
    EXPECT_EQ(last, count - 1);
  }
}

static void a_clause_still_counts(void) {
  int threads = 0;
#pragma omp target teams distribute parallel for thread_limit(32) reduction(max : threads)
  for (int i = 0; i < kMost; i++) {
    threads = omp_get_num_threads();
  }
  EXPECT_EQ(threads, 32);
}

// The index's last step passes INT_MAX.
static void a_step_may_wrap(void) {
  SKIP_IF(!has_feature("full"), "it takes seconds");
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(1000) thread_limit(8) reduction(+ : sum)
  for (int i = 0; i < __INT_MAX__; i++) {
    sum += i & 1;
  }
  EXPECT_EQ(sum, __INT_MAX__ / 2);
}

int main(int argc, char** argv) {
  CASE(each_team_has_a_slice);
  CASE(there_may_be_more_teams_than_iterations);
  CASE(distribute_alone_is_sliced_too);
  CASE(a_clause_still_counts);
  CASE(a_step_may_wrap);
  return finish();
}
