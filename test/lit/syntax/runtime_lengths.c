// Reductions over sections and arrays whose length is known only at run time.
// RUN: %cc %s -o %t && %run %t
// UNSUPPORTED: stock-runtime
// They need gantry-link and Gantry's device runtime.

#include "expect.h"

enum { kCount = 600 };

static volatile int five = 5;

static void a_section_across_teams(void) {
  const int bins = five;
  int cells[8] = {0}, total = 0;
  int* histogram = cells;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(64) \
    reduction(+ : histogram[1 : bins], total)
  for (int i = 0; i < kCount; i++) {
    histogram[1 + i % bins]++;
    total++;
  }
  EXPECT_EACH(i, 8, cells[i], i >= 1 && i <= bins ? kCount / bins : 0);
  EXPECT_EQ(total, kCount);
}

static void an_array_within_a_team(void) {
  const int bins = five;
  double most[bins];
  memset(most, 0, sizeof most);
#pragma omp target parallel for num_threads(40) reduction(max : most)
  for (int i = 0; i < kCount; i++) {
    most[i % bins] = i > most[i % bins] ? i : most[i % bins];
  }
  EXPECT_EACH(i, bins, most[i], kCount - bins + i);
}

static void a_section_with_no_length(void) {
  short counts[6] = {0};
#pragma omp target teams distribute num_teams(3) reduction(+ : counts[2 : ])
  for (int i = 0; i < kCount; i++) {
    counts[2 + i % 4]++;
  }
  EXPECT_EACH(i, 6, counts[i], i >= 2 ? kCount / 4 : 0);
}

static void a_team_shares_its_copy(void) {
  const int bins = five;
  int cells[5] = {0};
#pragma omp target teams distribute num_teams(3) reduction(+ : cells[0 : bins])
  for (int row = 0; row < 6; row++) {
#pragma omp parallel for num_threads(8) reduction(+ : cells[0 : bins])
    for (int i = 0; i < kCount / 6; i++) {
      cells[i % bins]++;
    }
  }
  EXPECT_EACH(i, bins, cells[i], kCount / bins);
}

static void a_worksharing_loop(void) {
  const int bins = five;
  long sums[5] = {0};
#pragma omp target parallel num_threads(8) map(sums)
#pragma omp for reduction(+ : sums[0 : bins])
  for (int i = 0; i < kCount; i++) {
    sums[i % bins] += 2;
  }
  EXPECT_EACH(i, bins, sums[i], 2 * kCount / bins);
}

static void a_taskloop(void) {
  const int bins = five;
  long sums[5] = {0};
#pragma omp target parallel num_threads(3) map(sums)
#pragma omp single
#pragma omp taskloop reduction(+ : sums[0 : bins])
  for (int i = 0; i < kCount; i++) {
    sums[i % bins] += 2;
  }
  EXPECT_EACH(i, bins, sums[i], 2 * kCount / bins);
}

int main(int argc, char** argv) {
  CASE(a_section_across_teams);
  CASE(an_array_within_a_team);
  CASE(a_section_with_no_length);
  CASE(a_team_shares_its_copy);
  CASE(a_worksharing_loop);
  CASE(a_taskloop);
  return finish();
}
