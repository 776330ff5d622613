// Atomics on any scalar, in any memory.
// RUN: %cc -fopenmp-version=51 %if spirv64 %{ -DNO_INT128 %} %s -o %t -latomic && %run %t

#include <complex.h>

#include "expect.h"

enum { kCount = 128, kSum = kCount * (kCount - 1) / 2 };

static void complex_numbers(void) {
  double complex wide = 0;
  float complex narrow = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(64) map(wide, narrow)
  for (int i = 0; i < kCount; i++) {
#pragma omp atomic
    wide += 1 + i * I;
#pragma omp atomic
    narrow += 1 + i * I;
  }
  EXPECT(wide == kCount + kSum * I);
  EXPECT(narrow == kCount + kSum * I);
}

static void wide_integers(void) {
#ifdef NO_INT128
  SKIP_IF(true, "clang has no __int128 for Intel");
#else
  __int128 sum = 0;
  int tickets[kCount] = {0};
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(64) map(sum, tickets)
  for (int i = 0; i < kCount; i++) {
    __int128 before;
#pragma omp atomic capture
    {
      before = sum;
      sum += (__int128)1 << 63;
    }
    tickets[before >> 63] += 1;
  }
  EXPECT_EQ(sum >> 64, kCount / 2);
  EXPECT_EACH(i, kCount, tickets[i], 1);
#endif
}

static void in_a_teams_memory(void) {
  int got[4] = {0};
#pragma omp target teams num_teams(1) thread_limit(64) map(got)
  {
    unsigned char bytes[3] = {9, 0, 9};
    short half = 0;
    double complex wide = 0;
#pragma omp parallel for
    for (int i = 0; i < kCount; i++) {
#pragma omp atomic
      bytes[1] += 1;
#pragma omp atomic
      half -= 2;
#pragma omp atomic
      wide += I;
    }
    got[0] = bytes[0] + bytes[2];
    got[1] = bytes[1];
    got[2] = half;
    got[3] = (int)__imag__ wide;
  }
  EXPECT_EQ(got[0], 18);
  EXPECT_EQ(got[1], kCount);
  EXPECT_EQ(got[2], -2 * kCount);
  EXPECT_EQ(got[3], kCount);
}

__attribute__((noinline)) static void accumulate(float* sum, unsigned char* product) {
#pragma omp atomic
  *sum += 0.5;
#pragma omp atomic
  *product *= 3;
}

static void private_or_mapped(void) {
  float sums[4], shared_sum = 0;
  unsigned char products[4], shared_product = 1;
#pragma omp target teams distribute parallel for map(sums, products, shared_sum, shared_product)
  for (int i = 0; i < 4; i++) {
    float sum = 0;
    unsigned char product = 1;
    for (int step = 0; step < i; step++) {
      accumulate(&sum, &product);
    }
    accumulate(&shared_sum, &shared_product);
    sums[i] = sum;
    products[i] = product;
  }
  const int powers[] = {1, 3, 9, 27};
  EXPECT_EACH(i, 4, 2 * sums[i], i);
  EXPECT_EACH(i, 4, products[i], powers[i]);
  EXPECT_EQ(shared_sum, 2);
  EXPECT_EQ(shared_product, 81);
}

static void comparison_gives_one(void) {
  int owner = 0, winners = 0;
#pragma omp target parallel num_threads(4) map(owner) reduction(+ : winners)
  {
    int won = 0;
#pragma omp atomic compare capture
    {
      won = owner == 0;
      if (won) {
        owner = 1;
      }
    }
    winners += won;
  }
  EXPECT_EQ(winners, 1);
  EXPECT_EQ(__sync_bool_compare_and_swap(&owner, 1, 2) ? 7 : 8, 7);
}

static void comparison_gives_the_new_value(void) {
  int whole = 1, got[3];
  float real = 2, got_real[2];
#pragma omp target map(whole, real) map(from : got, got_real)
  {
    for (int i = 0; i < 2; i++) {
      const int least = 5 - i;
      const float most = 1 + i;
#pragma omp atomic compare capture
      {
        whole = whole < least ? least : whole;
        got[i] = whole;
      }
#pragma omp atomic compare capture
      {
        real = real > most ? most : real;
        got_real[i] = real;
      }
    }
#pragma omp atomic compare capture
    {
      whole = whole == 5 ? 9 : whole;
      got[2] = whole;
    }
  }
  EXPECT_EACH(i, 3, got[i], i < 2 ? 5 : 9);
  EXPECT_EACH(i, 2, got_real[i], 1);
}

static void a_bool_stays_zero_or_one(void) {
  union {
    _Bool flags[6];
    unsigned char bytes[6];
  } got = {{0, 1, 0, 1, 1, 1}};
  char four = 4;
#pragma omp target map(got)
  {
#pragma omp atomic
    got.flags[0] |= 2;
#pragma omp atomic
    got.flags[1] += (_Bool)1;
#pragma omp atomic
    got.flags[2] -= 1;
#pragma omp atomic
    got.flags[3] = four ^ got.flags[3];
#pragma omp atomic capture
    got.flags[5] = got.flags[4] += 255;
  }
  EXPECT_EACH(i, 6, got.bytes[i], 1);
}

int main(int argc, char** argv) {
  CASE(complex_numbers);
  CASE(wide_integers);
  CASE(in_a_teams_memory);
  CASE(private_or_mapped);
  CASE(comparison_gives_one);
  CASE(comparison_gives_the_new_value);
  CASE(a_bool_stays_zero_or_one);
  return finish();
}
