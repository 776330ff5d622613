// Variables whose initialisers have another type in IR than they have themselves.
// RUN: %cxx %s -o %t && %run %t

#include "expect.h"

struct Options {
  const double* weights = nullptr;
  int sweeps = 12;
};
union Either {
  char narrow;
  long wide;
};
struct Bits {
  unsigned low : 3, high : 20;
};
struct Tailed {
  int count;
  int items[];
};

#pragma omp begin declare target
Options options;
Either either = {1};
Bits bits = {5, 1000};
int sparse[100] = {1, 2};
inline int inline_sparse[50] = {3};
Tailed tailed = {3, {7, 8, 9}};
#pragma omp end declare target

long named_later[30][30] = {{4}};
int pointee[20] = {5};
int* pointer = pointee;
#pragma omp declare target to(named_later, pointer)

static void they_start_with_their_values() {
  long seen[8];
#pragma omp target map(from : seen)
  {
    seen[0] = options.sweeps;
    seen[1] = either.narrow;
    seen[2] = bits.low + bits.high;
    seen[3] = sparse[1] + sparse[99];
    seen[4] = inline_sparse[0];
    seen[5] = tailed.items[2];
    seen[6] = named_later[0][0];
    seen[7] = pointer[0];
  }
  const long wanted[] = {12, 1, 1005, 2, 3, 9, 4, 5};
  EXPECT_EACH(i, 8, seen[i], wanted[i]);
}

static void updates_reach_their_ends() {
  either.wide = 1L << 40;
  sparse[99] = 10;
  tailed.items[2] = 20;
  int* items = tailed.items;
  long sum = 0;
#pragma omp target update to(either, sparse, items[0 : 3])
#pragma omp target map(from : sum)
  sum = either.wide + sparse[99] + tailed.items[2];
  EXPECT_EQ(sum, (1L << 40) + 30);
}

int main(int argc, char** argv) {
  CASE(they_start_with_their_values);
  CASE(updates_reach_their_ends);
  return finish();
}
