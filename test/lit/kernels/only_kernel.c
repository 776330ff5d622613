// Programs with one kernel each. A second would hide what the optimiser does when it sees only one
// use of the runtime.
// RUN: %cc -DTWO_REGIONS %s -o %t.two && %run %t.two
// RUN: %cc -DNESTED %s -o %t.nested && %run %t.nested
// RUN: %cc -DONE_BYTE %s -o %t.byte && %run %t.byte

#include "expect.h"

enum { kCount = 64 };

#if defined(TWO_REGIONS)
static void only_kernel(void) {
  int values[kCount];
  bool verbose = has_feature("no-such-feature");
#pragma omp target map(from : values)
  {
    if (verbose) {
      printf("filling %d values\n", kCount);
    }
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] = i;
    }
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] *= 3;
    }
  }
  EXPECT_EACH(i, kCount, values[i], 3 * i);
}
#elif defined(NESTED)
static void only_kernel(void) {
  int sums[kCount] = {0};
#pragma omp target teams num_teams(1) map(sums)
#pragma omp parallel for
  for (int row = 0; row < kCount; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int term = 1; term <= 10; term++) {
      sum += term;
    }
    sums[row] = sum + row;
  }
  EXPECT_EACH(i, kCount, sums[i], 55 + i);
}
#else
static void only_kernel(void) {
  int counted = -1, threads = 0;
#pragma omp target teams num_teams(1) thread_limit(kCount) map(counted, threads)
  {
    char arrivals = 0;
#pragma omp parallel
    {
#pragma omp atomic
      arrivals += 1;
#pragma omp master
      threads = omp_get_num_threads();
    }
    counted = (unsigned char)arrivals;
  }
  EXPECT_EQ(counted, threads);
}
#endif

int main(int argc, char** argv) {
  CASE(only_kernel);
  return finish();
}
