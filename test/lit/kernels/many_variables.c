// OpenMP sets no limit on the number of variables that a region uses.
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

// clang-format off
#define TEN(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define HUNDRED(F, p) \
  TEN(F, p##0) TEN(F, p##1) TEN(F, p##2) TEN(F, p##3) TEN(F, p##4) \
  TEN(F, p##5) TEN(F, p##6) TEN(F, p##7) TEN(F, p##8) TEN(F, p##9)
#define ALL_130(F) HUNDRED(F, a) TEN(F, b) TEN(F, c) TEN(F, d)
#define ALL_600(F) \
  HUNDRED(F, a) HUNDRED(F, b) HUNDRED(F, c) HUNDRED(F, d) HUNDRED(F, e) HUNDRED(F, f)
// clang-format on
#define DECLARE(name) int name = ++next;
#define ADD(name) sum += (name);

enum { kCount = 8 };

static void from_the_host(void) {
  int next = 0, sums[kCount];
  ALL_130(DECLARE)
#pragma omp target teams distribute parallel for map(from : sums)
  for (int i = 0; i < kCount; i++) {
    int sum = i;
    ALL_130(ADD)
    sums[i] = sum;
  }
  EXPECT_EACH(i, kCount, sums[i], i + 130 * 131 / 2);
}

static void from_serial_code(void) {
  int next = 0, sums[kCount];
#pragma omp target map(from : sums)
  {
    ALL_600(DECLARE)
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
      int sum = i;
      ALL_600(ADD)
      sums[i] = sum;
    }
  }
  EXPECT_EACH(i, kCount, sums[i], i + 600 * 601 / 2);
}

int main(int argc, char** argv) {
  CASE(from_the_host);
  CASE(from_serial_code);
  return finish();
}
