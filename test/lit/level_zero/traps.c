// SPIR-V has no trap, and a page fault is none: Arc A ignores one, and the driver of later GPUs
// aborts. So a trap must end the program with its message, and without a fault, whatever other
// teams do.
// RUN: %cc -gline-tables-only %s -o %t
// DEFINE: %{stops} = 2>&1 | FileCheck %s --implicit-check-not=gantry-sim --implicit-check-not=survived
// RUN: not --crash %run %t bare_trap %{stops}
// RUN: not --crash %run %t others_wait_for_the_team %{stops} --check-prefixes=CHECK,ASSERT
// CHECK: printed first
// ASSERT: assertion `team != 0` failed
// CHECK: gantry: error: {{.*}}a kernel trapped; kernel {{.*}} was running

#include <assert.h>

#include "expect.h"

static void bare_trap(void) {
#pragma omp target
  {
    fprintf(stderr, "printed first\n");
    __builtin_trap();
  }
  fputs("survived\n", stderr);
}

static void others_wait_for_the_team(void) {
  int is_ready = 0;
#pragma omp target teams num_teams(2) thread_limit(1) map(is_ready)
  {
    const int team = omp_get_team_num();
    if (team == 0) {
      fprintf(stderr, "printed first\n");
    }
    assert(team != 0);
    while (!__atomic_load_n(&is_ready, __ATOMIC_RELAXED)) {
    }
  }
  fputs("survived\n", stderr);
}

int main(int argc, char** argv) {
  int runs = 0;
#pragma omp target map(runs)
  runs = 1;
  EXPECT_EQ(runs, 1);
  CASE(bare_trap);
  CASE(others_wait_for_the_team);
  return finish();
}
