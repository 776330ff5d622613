// A scan starts from its item's value, and gives what the serial loop gives.
// RUN: %cc %s -o %t && %run %t
// UNSUPPORTED: stock-runtime

#include "../kernels/inputs/pragma.h"
#include "expect.h"

enum { kMost = 100, kStart = 1000 };

static const int kCounts[] = {kMost, 2, 1, 0};

#define EXPECT_SCANS(outer, loop)                                  \
  for (int round = 0; round < 4; round++) {                        \
    const int count = kCounts[round];                              \
    int after[kMost], before[kMost], sum = kStart, other = kStart; \
    OMP(outer map(from : after, before) map(sum, other)) {         \
      OMP(loop reduction(inscan, + : sum))                         \
      for (int i = 0; i < count; i++) {                            \
        sum += i;                                                  \
        OMP(scan inclusive(sum))                                   \
        after[i] = sum;                                            \
      }                                                            \
      OMP(loop reduction(inscan, + : other))                       \
      for (int i = 0; i < count; i++) {                            \
        before[i] = other;                                         \
        OMP(scan exclusive(other))                                 \
        other += i;                                                \
      }                                                            \
    }                                                              \
    EXPECT_EACH(i, count, after[i], kStart + i * (i + 1) / 2);     \
    EXPECT_EACH(i, count, before[i], kStart + i * (i - 1) / 2);    \
    EXPECT_EQ(sum, kStart + count * (count - 1) / 2);              \
    EXPECT_EQ(other, sum);                                         \
  }

static void simd(void) {
  EXPECT_SCANS(target, simd);
}

static void in_a_parallel_region(void) {
  EXPECT_SCANS(target parallel num_threads(5), for);
  EXPECT_SCANS(target parallel num_threads(5), for simd);
}

static void combined(void) {
  EXPECT_SCANS(target, parallel for num_threads(5));
  EXPECT_SCANS(target, parallel for simd num_threads(5));
}

static void of_a_section(void) {
  int sums[3] = {0, 10, 20}, seen[kMost];
#pragma omp target parallel num_threads(5) map(sums) map(from : seen)
#pragma omp for reduction(inscan, + : sums[1 : 2])
  for (int i = 0; i < kMost; i++) {
    sums[1 + i % 2] += 1;
#pragma omp scan inclusive(sums[1 : 2])
    seen[i] = sums[1] + sums[2];
  }
  EXPECT_EACH(i, kMost, seen[i], 31 + i);
}

static void of_two_items_and_a_length_that_varies(void) {
  int sums[3] = {0, 10, 20}, count = 0, seen[kMost], length = 2;
#pragma omp target map(sums, count) map(from : seen)
#pragma omp parallel for reduction(inscan, + : sums[1 : length]) reduction(inscan, + : count)
  for (int i = 0; i < kMost; i++) {
    sums[1 + i % 2] += 1;
    count += 2;
#pragma omp scan inclusive(sums[1 : length], count)
    seen[i] = sums[1] + sums[2] + count;
  }
  EXPECT_EACH(i, kMost, seen[i], 33 + 3 * i);
}

int main(int argc, char** argv) {
  CASE(simd);
  CASE(in_a_parallel_region);
  CASE(combined);
  CASE(of_a_section);
  CASE(of_two_items_and_a_length_that_varies);
  return finish();
}
