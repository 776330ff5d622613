// A combined loop, which the link makes one loop over all threads, and its collapsed counters.
// RUN: %cc %s -o %t && %run %t %seed

#include <stdint.h>

#include "expect.h"

static uint64_t state;

static uint64_t below(uint64_t end) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (state >> 11) % end;
}

static void any_shape_runs_each_iteration_once(void) {
  enum { kMost = 700 };
  for (int round = 0; round < scaled(200, 12); round++) {
    const int count = 1 + (int)below(kMost), teams = 1 + (int)below(9);
    const int limit = 1 + (int)below(100), threads = 1 + (int)below(100);
    int visits[kMost] = {0}, last = -1, sum = 5;
#pragma omp target teams num_teams(teams) thread_limit(limit) map(visits, last) reduction(+ : sum)
#pragma omp distribute parallel for num_threads(threads) if (round % 5 != 0) lastprivate(last) \
    reduction(+ : sum)
    for (int i = 0; i < count; i++) {
      visits[i] += 1;
      last = 3 * i;
      sum += i;
    }
    EXPECT_EACH(i, kMost, visits[i], i < count);
    EXPECT_EQ(last, 3 * (count - 1));
    EXPECT_EQ(sum, 5 + count * (count - 1) / 2);
  }
}

static void teams_of_different_sizes_share_a_loop(void) {
  int visits[500] = {0};
#pragma omp target teams num_teams(3) thread_limit(16) map(visits)
#pragma omp distribute parallel for num_threads(1 + 5 * omp_get_team_num())
  for (int i = 0; i < 500; i++) {
    visits[i] += 1;
  }
  EXPECT_EACH(i, 500, visits[i], 1);
}

static int teams_seen(void) {
  return omp_get_num_teams();
}

// The runtime may start fewer only for a kernel that could not tell.
static void a_reduction_that_asks_gets_all_its_teams(void) {
  SKIP_IF(has_feature("host"), "libomp limits the teams");
  const int teams = (int)scaled(100000, 2500);
  int seen = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(1) \
    reduction(max : seen)
  for (int i = 0; i < 10; i++) {
    seen = teams_seen();
  }
  EXPECT_EQ(seen, teams);
}

static void collapsed_counters_are_the_serial_loops(void) {
  enum { kMost = 12 };
  for (int round = 0; round < scaled(100, 6); round++) {
    const int planes = 1 + (int)below(kMost), rows = 1 + (int)below(kMost);
    const int columns = 1 + (int)below(kMost), step = 1 + (int)below(3);
    int visits[kMost * kMost * kMost] = {0};
#pragma omp target teams distribute parallel for collapse(3) map(visits)
    for (int z = 0; z < planes; z++) {
      for (long y = rows - 1; y >= 0; y--) {
        for (int x = -4; x < columns * step - 4; x += step) {
          visits[(z * rows + y) * columns + (x + 4) / step] += 1;
        }
      }
    }
    EXPECT_EACH(i, kMost * kMost * kMost, visits[i], i < planes * rows * columns);
  }
}

static int64_t near_a_power_of_two(int most_bits) {
  const int64_t power = (int64_t)1 << below(most_bits);
  return below(2) == 0 ? power + (int64_t)below(5) - 2 : power + (int64_t)below(power);
}

// The same code serves a loop that divides its own index, which can start anywhere.
static void a_loops_index_divides_exactly(void) {
  enum { kCases = 256, kSteps = 6 };
  static int64_t firsts[kCases], divisors[kCases], results[kCases][kSteps][2];
  for (int round = 0; round < scaled(400, 2); round++) {
    for (int c = 0; c < kCases; c++) {
      const int64_t divisor = near_a_power_of_two(34);
      divisors[c] = divisor == 0 ? -7 : divisor;
      const int64_t first = near_a_power_of_two(34);
      // Half of them cross a multiple of the divisor, where a rough quotient is wrong.
      firsts[c] = (c % 2 == 0 ? first / divisors[c] * divisors[c] : first) - kSteps / 2;
    }
    const int steps = kSteps - round / 1000;
#pragma omp target teams distribute parallel for map(to : firsts, divisors) map(from : results)
    for (int c = 0; c < kCases; c++) {
      const int64_t first = firsts[c], divisor = divisors[c];
#pragma nounroll
      for (int64_t index = first; index < first + steps; index++) {
        results[c][index - first][0] = index / divisor;
        results[c][index - first][1] = index % divisor;
      }
    }
    for (int c = 0; c < kCases; c++) {
      EXPECT_EACH(i, kSteps, results[c][i][0], (firsts[c] + i) / divisors[c]);
      EXPECT_EACH(i, kSteps, results[c][i][1], (firsts[c] + i) % divisors[c]);
    }
  }
}

static void a_collapse_of_over_2_to_the_32(void) {
  SKIP_IF(!has_feature("hardware") || has_feature("O0"), "too long");
  const int rows = (int)scaled(70001, 0), columns = (int)scaled(65537, 0);
  uint64_t sum = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum)
  for (int y = 0; y < rows; y++) {
    for (int x = 0; x < columns; x++) {
      sum += (uint64_t)y * x;
    }
  }
  EXPECT_EQ(sum, ((uint64_t)rows * (rows - 1) / 2) * ((uint64_t)columns * (columns - 1) / 2));
}

int main(int argc, char** argv) {
  state = strtoull(argv[--argc], NULL, 10);
  CASE(any_shape_runs_each_iteration_once);
  CASE(teams_of_different_sizes_share_a_loop);
  CASE(a_reduction_that_asks_gets_all_its_teams);
  CASE(collapsed_counters_are_the_serial_loops);
  CASE(a_loops_index_divides_exactly);
  CASE(a_collapse_of_over_2_to_the_32);
  return finish();
}
