// In a region, a reference to a global variable is bound to the region's copy of it.
// RUN: %cxx %s -o %t && %run %t

#include "expect.h"

static int line[8];
static struct {
  int first, second;
} pair;

#pragma omp begin declare target
int declared = 1;
#pragma omp end declare target

static void a_range_based_for() {
#pragma omp target
  for (int& cell : line) {
    cell = 1;
  }
  EXPECT_EACH(i, 8, line[i], 1);
}

static void a_member() {
#pragma omp target parallel num_threads(1)
  {
    int& second = pair.second;
    second = 5;
  }
  EXPECT_EQ(pair.second, 5);
}

static void a_private_copy() {
  int inside = 0, outside = 0;
#pragma omp target map(inside, outside)
  {
#pragma omp parallel num_threads(1) firstprivate(declared)
    {
      int& own = declared;
      own = 2;
      inside = declared;
    }
    outside = declared;
  }
  EXPECT_EQ(inside, 2);
  EXPECT_EQ(outside, 1);
}

static int change_a_private_copy() {
  int inside = 0;
#pragma omp parallel num_threads(1) firstprivate(declared)
  {
    int& own = declared;
    own = 3;
    inside = declared;
  }
  return inside * 10 + declared;
}

static void in_a_function_that_a_region_calls() {
  int seen = 0;
#pragma omp target map(seen)
  seen = change_a_private_copy();
  EXPECT_EQ(seen, 31);
}

int main(int argc, char** argv) {
  CASE(a_range_based_for);
  CASE(a_member);
  CASE(a_private_copy);
  CASE(in_a_function_that_a_region_calls);
  return finish();
}
