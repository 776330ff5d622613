// Reductions within a team and across teams.
//
// RUN: %cxx %s -o %t && %run %t
//
// Once a stream has its buffer, a reduction allocates and clears nothing.
// RUN: env GANTRY_LOG=trace %run %t same_bits_on_every_run 2>&1 | FileCheck %s
// CHECK: launch __omp_offloading
// CHECK: launch __omp_offloading
// CHECK-NOT: {{alloc|fill}}
// CHECK: PASS

#include "inputs/modes.h"

struct Extreme {
  double value;
  int index;
  char odd[3];
};

static Extreme larger(Extreme a, Extreme b) {
  return b.value > a.value ? b : a;
}

#pragma omp declare reduction(largest:Extreme : omp_out = larger(omp_out, omp_in)) \
    initializer(omp_priv = Extreme{-1, -1, {}})

static void within_a_team() {
  in_each_mode(
      [](Cells& cells) {
        static char bits;
        static short low;
        static float half;
        static Extreme top;
#pragma omp single
        bits = 0, low = 999, half = 0, top = {-1, -1, {}};
        long* sums = cells.at;
#pragma omp for reduction(+ : sums[4 : 3], half) reduction(| : bits) reduction(min : low) \
    reduction(largest : top)
        for (int i = 0; i < 300; i++) {
          sums[4 + i % 3] += i;
          half += 0.5F;
          bits |= i == 131 ? 4 : 1;
          low = 400 - i < low ? 400 - i : low;
          top = larger(top, {double(i * 7 % 300), i, {}});
        }
#pragma omp single
        sums[0] = bits, sums[1] = low, sums[2] = half, sums[3] = top.index;
      },
      [](Cells& cells) {
        const long wanted[] = {5, 101, 150, 257, 14850, 14950, 15050, 0};
        EXPECT_EACH(i, 8, cells.at[i], wanted[i]);
      });
}

static void across_teams_of_any_shape() {
  const int shapes[][2] = {{1, 1}, {1, 77}, {2, 32}, {17, 1}, {300, 3}, {70, 65}, {5, 200}};
  for (auto [shape_teams, shape_threads] : shapes) {
    const int teams = shape_teams, threads = shape_threads;
    for (long count : {0L, 1L, scaled(100003, 1201)}) {
      long sum = 5, product = 3;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) \
    reduction(+ : sum) reduction(* : product)
      for (long i = 0; i < count; i++) {
        sum += i + 1;
        product *= i == count - 1 ? 7 : 1;
      }
      if (!EXPECT_EQ(sum, 5 + count * (count + 1) / 2) || !EXPECT_EQ(product, count ? 21 : 3)) {
        printf("  with %d teams of %d threads, and %ld iterations\n", teams, threads, count);
      }
    }
  }
}

// More than one node of the tree of partial results can take.
static void across_very_many_teams() {
  const int teams = scaled(100000, 4100);
  for (int run = 0; run < 2; run++) {
    long sum = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(2) reduction(+ : sum)
    for (int i = 0; i < 2 * teams; i++) {
      sum += omp_get_num_teams() == teams ? i : 0;
    }
    EXPECT_EQ(sum, teams * (2L * teams - 1));
  }
}

static void across_teams_with_sections_and_user_types() {
  const int count = scaled(50000, 2000);
  int bins[12] = {};
  Extreme top = {-1, -1, {}};
  bool all = true;
#pragma omp target teams distribute parallel for map(bins) reduction(+ : bins[1 : 10]) \
    reduction(largest : top) reduction(&& : all)
  for (int i = 0; i < count; i++) {
    bins[1 + i % 10] += 1;
    top = larger(top, {i == 1234 ? 9.0 : 1.0, i, {'a', 'b', char(i % 100)}});
    all = all && i != 77;
  }
  EXPECT_EACH(i, 12, bins[i], i >= 1 && i <= 10 ? count / 10 : 0);
  EXPECT_EQ(top.index, 1234);
  EXPECT_EQ(top.odd[2], 34);
  EXPECT(!all);
}

static void across_teams_from_serial_code() {
  for (int teams : {1, 16, 17, (int)scaled(5000, 40)}) {
    long converted = 1, generic = 2, alone = 3;
#pragma omp target teams distribute num_teams(teams) reduction(+ : converted)
    for (int row = 0; row < 50; row++) {
      long sum = 0;
#pragma omp parallel for reduction(+ : sum)
      for (int i = 0; i < 100; i++) {
        sum += row;
      }
      converted += sum;
    }
#pragma omp target teams num_teams(teams) reduction(+ : generic)
    {
      stay_generic();
#pragma omp parallel num_threads(37) reduction(+ : generic)
      generic += 1;
    }
#pragma omp target teams distribute num_teams(teams) reduction(+ : alone)
    for (int i = 0; i < 100; i++) {
      alone += i;
    }
    EXPECT_EQ(converted, 1 + 100 * 49 * 25);
    EXPECT_EQ(generic, 2 + 37 * teams);
    EXPECT_EQ(alone, 3 + 4950);
  }
}

static void one_for_each_row() {
  constexpr int kRows = 9, kColumns = 333;
  double sums[kRows];
#pragma omp target teams distribute map(from : sums)
  for (int row = 0; row < kRows; row++) {
    double sum = row;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < kColumns; i++) {
      sum += row * i;
    }
    sums[row] = sum;
  }
  EXPECT_EACH(row, kRows, sums[row], row + row * kColumns * (kColumns - 1) / 2);
}

// The inner reduction has a target of its own, which the teams reduction must leave alone.
static void inner_reduction_beside_a_teams_one() {
  long teams = 0, rows[4] = {};
#pragma omp target teams num_teams(4) reduction(+ : teams) map(rows)
#pragma omp parallel num_threads(70)
  {
    long* row = &rows[omp_get_team_num()];
#pragma omp for reduction(+ : row[0 : 1])
    for (int i = 0; i < 100; i++) {
      row[0] += i;
    }
#pragma omp masked
    teams += 1;
  }
  EXPECT_EQ(teams, 4);
  EXPECT_EACH(i, 4, rows[i], 4950);
}

static void same_bits_on_every_run() {
  const int count = scaled(1 << 22, 3000);
  float first = 0;
  for (int run = 0; run < scaled(50, 4); run++) {
    float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++) {
      sum += (i % 3 ? 1e3F : -2e3F) / (1 + i % 1021);
    }
    first = run == 0 ? sum : first;
    EXPECT(sum != 0 && memcmp(&sum, &first, sizeof sum) == 0);
  }
}

static void from_several_host_threads() {
#pragma omp parallel for num_threads(4)
  for (int run = 0; run < scaled(400, 8); run++) {
    long sum = 0;
#pragma omp target teams distribute parallel for num_teams(9) reduction(+ : sum)
    for (int i = 0; i < 3000; i++) {
      sum += run;
    }
    EXPECT_EQ(sum, 3000 * run);
  }
}

int main(int argc, char** argv) {
  CASE(within_a_team);
  CASE(across_teams_of_any_shape);
  CASE(across_very_many_teams);
  CASE(across_teams_with_sections_and_user_types);
  CASE(across_teams_from_serial_code);
  CASE(one_for_each_row);
  CASE(inner_reduction_beside_a_teams_one);
  CASE(same_bits_on_every_run);
  CASE(from_several_host_threads);
  return finish();
}
