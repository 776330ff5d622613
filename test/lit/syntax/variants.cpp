// A region gets the right arguments though its code for the device differs from the host's.
// RUN: %cxx -fopenmp-version=51 %s -o %t && %run %t
// RUN: %cxx -fopenmp-version=51 -g %s -o %t && %run %t
// UNSUPPORTED: stock-library

#include "expect.h"

constexpr int kCount = 20;

template <class T>
static void another_order() {
  T tens = 3, units = 4, result = 0;
#pragma omp target map(result)
#pragma omp metadirective when(device = {kind(nohost)} : parallel if (units < 0)) default( \
        parallel if (result < 0))
  result = 10 * tens + units;
  EXPECT_EQ(result, 34);
}

static void fewer_variables() {
  int threads = 2, count = kCount, step = 3, got[kCount] = {};
#pragma omp target map(got) nowait
#pragma omp metadirective when(device = {kind(host)} : parallel for num_threads(threads)) default( \
        teams distribute parallel for)
  for (int i = 0; i < count; i++) {
    got[i] = step * i;
  }
#pragma omp taskwait
  EXPECT_EACH(i, kCount, got[i], 3 * i);
}

static void members_and_lengths() {
  struct {
    int step = 3;
    void run(int count, int threads) {
      int got[count];
#pragma omp target map(from : got[0 : count])
#pragma omp metadirective when(device = {kind(host)} : parallel for num_threads( \
                                       threads* step)) default(simd)
      for (int i = 0; i < count; i++) {
        got[i] = i * step;
      }
      EXPECT_EACH(i, count, got[i], 3 * i);
    }
  } object;
  object.run(kCount, 1);
}

static void the_devices_own_number_of_teams() {
  int runs = 0;
#pragma omp target map(runs)
#pragma omp metadirective when(device = {kind(nohost)} : teams num_teams(1)) default(teams)
#pragma omp atomic
  runs++;
  EXPECT_EQ(runs, 1);
}

static void teams_that_only_the_device_has() {
  constexpr int kLong = 3000;
  int teams = 0, sum = 0;
#pragma omp target map(teams, sum)
#pragma omp metadirective when(device = {kind(nohost)} : teams distribute parallel for reduction( \
                                       + : sum)) default(parallel for reduction(+ : sum))
  for (int i = 0; i < kLong; i++) {
    sum += i;
    if (i == kLong - 1) {
      teams = omp_get_num_teams();
    }
  }
  EXPECT_EQ(sum, kLong * (kLong - 1) / 2);
  EXPECT(teams > 1 || has_feature("host"));
}

static void a_number_of_teams_that_only_the_device_has() {
  int runs = 0;
#pragma omp target map(runs)
#pragma omp metadirective when(device = {kind(nohost)} : teams num_teams(2)) default(parallel)
#pragma omp atomic
  runs++;
  EXPECT_EQ(runs, 2);
}

int main(int argc, char** argv) {
  CASE(another_order<int>);
  CASE(another_order<double>);
  CASE(fewer_variables);
  CASE(members_and_lengths);
  CASE(the_devices_own_number_of_teams);
  CASE(teams_that_only_the_device_has);
  CASE(a_number_of_teams_that_only_the_device_has);
  return finish();
}
