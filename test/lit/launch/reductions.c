// Reductions and atomics, as far as the host's launch takes part in them.
// RUN: %cc %s -o %t && %run %t
// RUN: %if cuda || (host && wrap-staging) %{ env GANTRY_IN_PLACE=always %run %t %}

#include "device_memory.h"

static long sum_below(int count) {
  long sum = 7;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++) {
    sum += i;
  }
  return sum - 7;
}

// Each launch must start with clean counters, whatever shape the last one had.
static void one_kernel_reduces_at_many_sizes(void) {
  const int counts[] = {1000, 0, 1, (int)scaled(1000003, 5003), 65, 1000};
  EXPECT_EACH(i, 6, sum_below(counts[i]), (long)counts[i] * (counts[i] - 1) / 2);
}

static void one_kernel_has_several_operators(void) {
  enum { kCount = 777 };
  double half_sum = 0;
  int least = 1000, greatest = -1;
  unsigned bits = 0;
#pragma omp target teams distribute parallel for reduction(+ : half_sum) reduction(min : least) \
    reduction(max : greatest) reduction(| : bits)
  for (int i = 0; i < kCount; i++) {
    int value = 5 + i * 13 % kCount;
    half_sum += 0.5 * i;
    least = value < least ? value : least;
    greatest = value > greatest ? value : greatest;
    bits |= 1u << i % 20;
  }
  EXPECT_NEAR(half_sum, kCount * (kCount - 1) / 4.0, 0);
  EXPECT(least == 5 && greatest == kCount + 4);
  EXPECT_EQ(bits, 0xfffff);
}

// Stock's device runtime has buffer room for 1024 teams at once.
static void there_may_be_more_teams_than_buffer_records(void) {
  SKIP_IF(has_feature("simulator"), "so many teams are slow to simulate");
  int count = 0, teams = has_feature("gpu") ? 2500 : 2;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(32) \
    reduction(+ : count)
  for (int i = 0; i < 2500 * 32; i++) {
    count += 1;
  }
  EXPECT_EQ(count, 2500 * 32);
}

static void each_team_reduces_its_own_row(void) {
  enum { kRows = 9, kColumns = 150 };
  int sums[kRows] = {0};
#pragma omp target teams distribute map(from : sums)
  for (int row = 0; row < kRows; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int column = 0; column < kColumns; column++) {
      sum += row + column;
    }
    sums[row] = sum;
  }
  EXPECT_EACH(i, kRows, sums[i], i * kColumns + kColumns * (kColumns - 1) / 2);
}

static void a_mapped_total_accumulates_on_the_device(void) {
  SKIP_ON_STOCK_CPU("hangs on teams with nowait");
  int total = 0;
#pragma omp target data map(tofrom : total)
  {
    for (int round = 0; round < 3; round++) {
#pragma omp target teams distribute parallel for reduction(+ : total) nowait depend(inout : total)
      for (int i = 0; i < 300; i++) {
        total += 2;
      }
    }
#pragma omp taskwait
    EXPECT_EQ(total, 0);
  }
  EXPECT_EQ(total, 1800);
}

static void atomics_work_on_mapped_data(void) {
  enum { kCount = 600, kBins = 6 };
  int bins[kBins] = {0}, owners[kCount] = {0}, next = 0, greatest = 0;
  double real = 0;
#pragma omp target teams distribute parallel for map(tofrom : bins, owners, next, greatest, real)
  for (int i = 0; i < kCount; i++) {
    int ticket;
#pragma omp atomic
    bins[i % kBins] += 2;
#pragma omp atomic
    real += 0.25;
#pragma omp atomic capture
    ticket = next++;
    owners[ticket] += 1;
#pragma omp atomic compare
    greatest = greatest < i ? i : greatest;
  }
  EXPECT_EACH(i, kBins, bins[i], 2 * kCount / kBins);
  EXPECT_EACH(i, kCount, owners[i], 1);
  EXPECT_NEAR(real, kCount / 4.0, 0);
  EXPECT_EQ(greatest, kCount - 1);
}

int main(int argc, char** argv) {
  CASE(one_kernel_reduces_at_many_sizes);
  CASE(one_kernel_has_several_operators);
  CASE(there_may_be_more_teams_than_buffer_records);
  CASE(each_team_reduces_its_own_row);
  CASE(a_mapped_total_accumulates_on_the_device);
  CASE(atomics_work_on_mapped_data);
  return finish();
}
