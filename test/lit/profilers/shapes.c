// The summary gives each kernel's shape and needs, and names a clause only where it costs time.
// REQUIRES: gpu, gantry-runtime
// UNSUPPORTED: cpu-driver
// RUN: %cc %s -o %t
// RUN: env GANTRY_SUMMARY=on %run %t 2>&1 | FileCheck %s --implicit-check-not='The target region'
//
// CHECK: each launch waited teams threads registers spills private shared occupancy kernel
// CHECK-DAG: s 1 64 {{[0-9-]+ +[0-9]+ +[0-9]+ +[0-9]+ +([0-9]+%|-)}} the target region in few_teams
// CHECK-DAG: s 1-3 64 {{.*}} the target region in little_work
// CHECK-DAG: The target region in few_teams, line [[#]], has 1 team by its `num_teams`, where the device has room for [[#]]. Without the clause it would have [[#]].
// CHECK-DAG: The target region in idle_teams, line [[#]], has [[#]] teams by its `num_teams`, for a loop of 128 iterations.
// CHECK-DAG: The target region in reducing_teams, line [[#]], has [[#]] teams by its `num_teams`, and each adds a step to its reduction.
// CHECK-DAG: The target region in no_teams, line [[#]], runs as one team, and so on 1 of the device's [[#]] compute units.
// CHECK-DAG: The target region in odd_threads, line [[#]], has teams of 8 threads by its `thread_limit` or `num_threads`, which leaves {{75|88}}% of their lanes idle.

#include "expect.h"

enum { kCount = 4096 };
static unsigned cells[kCount];
static int steps;

#pragma omp begin declare target
// Kernels that are over at once get no advice.
static unsigned churn(unsigned value, int count) {
  for (int step = 0; step < count; step++) {
    value = value * value + 1;
  }
  return value;
}
#pragma omp end declare target

static void no_clause(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; i++) {
    cells[i] = churn(i, steps);
  }
}

static void few_teams(void) {
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(64)
  for (int i = 0; i < kCount; i++) {
    cells[i] = churn(i, steps);
  }
}

static void little_work(int teams) {
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(64)
  for (int i = 0; i < teams * 64; i++) {
    cells[i] = churn(i, steps);
  }
}

static void idle_teams(int teams) {
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(64)
  for (int i = 0; i < 128; i++) {
    cells[i] = churn(omp_get_num_teams(), steps);
  }
}

static void reducing_teams(int teams) {
  unsigned sum = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(64) \
    reduction(+ : sum)
  for (int i = 0; i < 128; i++) {
    sum += churn(omp_get_num_teams(), steps);
  }
  EXPECT_EQ(sum, 128 * churn(teams, steps));
}

static void no_teams(void) {
#pragma omp target parallel for
  for (int i = 0; i < kCount; i++) {
    cells[i] = churn(i, steps);
  }
}

static void odd_threads(void) {
#pragma omp target teams distribute parallel for thread_limit(8)
  for (int i = 0; i < kCount; i++) {
    cells[i] = churn(i, steps);
  }
}

int main(void) {
  steps = scaled(100000, 100);
  no_clause();
  few_teams();
  little_work(1);
  little_work(3);
  idle_teams(scaled(50000, 600));
  reducing_teams(scaled(50000, 600));
  no_teams();
  odd_threads();
  EXPECT_EQ(cells[kCount - 1], churn(kCount - 1, steps));
  return finish();
}
