// lastprivate(conditional:) gives the last value that was assigned, each time and in each team.
// RUN: %cc %s -o %t && %run %t
// UNSUPPORTED: stock-runtime

#include "expect.h"

enum { kCount = 300, kTeams = 4 };

static int last_multiple(int of) {
  int found = -1;
#pragma omp target parallel for num_threads(8) lastprivate(conditional : found)
  for (int i = 1; i < kCount; i++) {
    if (i % of == 0) {
      found = i;
    }
  }
  return found;
}

static void an_earlier_iteration_in_a_later_run(void) {
  EXPECT_EQ(last_multiple(7), 294);
  EXPECT_EQ(last_multiple(100), 200);
  EXPECT_EQ(last_multiple(kCount), -1);
}

static void each_team_has_its_own(void) {
  int results[kTeams];
#pragma omp target teams distribute num_teams(kTeams) map(from : results)
  for (int team = 0; team < kTeams; team++) {
    int found = -1;
#pragma omp parallel num_threads(8)
#pragma omp for schedule(static, 3) lastprivate(conditional : found)
    for (int i = 0; i < kCount; i++) {
      if (i <= 100 - team) {
        found = i;
      }
    }
    results[team] = found;
  }
  EXPECT_EACH(i, kTeams, results[i], 100 - i);
}

static int global;

static void a_global_in_a_simd_loop(void) {
  for (int limit = 50; limit > 0; limit -= 20) {
#pragma omp target simd lastprivate(conditional : global) map(global)
    for (int i = 0; i < kCount; i++) {
      if (i <= limit) {
        global = i;
      }
    }
    EXPECT_EQ(global, limit);
  }
}

int main(int argc, char** argv) {
  CASE(an_earlier_iteration_in_a_later_run);
  CASE(each_team_has_its_own);
  CASE(a_global_in_a_simd_loop);
  return finish();
}
