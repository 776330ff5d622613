// A scalar that no clause names is shared within its region, and the host's stays as it was.
// RUN: %cc -fopenmp-version=51 %s -o %t && %run %t
// UNSUPPORTED: stock-runtime

#include "../kernels/inputs/pragma.h"
#include "expect.h"

enum { kCount = 100, kFirst = 5 };

#define EXPECT_TICKETS(directive, guard)         \
  {                                              \
    int next = kFirst, taken[kCount] = {0};      \
    directive for (int i = 0; i < kCount; i++) { \
      int ticket;                                \
      OMP(guard)                                 \
      ticket = next++;                           \
      taken[ticket - kFirst] = 1;                \
    }                                            \
    EXPECT_EACH(i, kCount, taken[i], 1);         \
    EXPECT_EQ(next, kFirst);                     \
  }

static void counters(void) {
  EXPECT_TICKETS(OMP(target teams distribute parallel for num_teams(2)), atomic capture)
  EXPECT_TICKETS(OMP(target) OMP(teams distribute num_teams(2)), atomic capture)
  EXPECT_TICKETS(OMP(target parallel for thread_limit(4)), critical)
}

static void on_the_host_and_on_the_device(void) {
  for (int offloads = 0; offloads < 2; offloads++) {
    EXPECT_TICKETS(OMP(target parallel for if (target : offloads) num_threads(2)), atomic capture)
  }
}

static void a_present_copy_is_left_alone(void) {
  int next = 0, most = 0;
#pragma omp target data map(next)
  {
    next = kFirst;
#pragma omp target parallel for reduction(max : most)
    for (int i = 0; i < kCount; i++) {
      int ticket;
#pragma omp atomic capture
      ticket = ++next;
      most = ticket > most ? ticket : most;
    }
  }
  EXPECT_EQ(most, kFirst + kCount);
  EXPECT_EQ(next, 0);
}

static void one_thread_tells_the_others(void) {
  int told = 0, sum = 0, got[kCount];
#pragma omp target parallel num_threads(3) map(from : got)
  {
#pragma omp single
    told = 1000;
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < kCount; i++) {
      sum += 1;
    }
#pragma omp for
    for (int i = 0; i < kCount; i++) {
      got[i] = told + sum;
    }
  }
  EXPECT_EACH(i, kCount, got[i], 1000 + kCount);
}

// OpenMP calls this a race, but programs are written so.
static void a_temporary_stays_private(void) {
  int j = 0, sum = 0, got[kCount];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < kCount; i++) {
    for (j = 0, sum = 0; j < i; j++) {
      sum += j;
#pragma omp flush
    }
    got[i] = sum;
  }
  EXPECT_EACH(i, kCount, got[i], i * (i - 1) / 2);
}

int main(int argc, char** argv) {
  CASE(counters);
  CASE(on_the_host_and_on_the_device);
  CASE(a_present_copy_is_left_alone);
  CASE(one_thread_tells_the_others);
  CASE(a_temporary_stays_private);
  return finish();
}
