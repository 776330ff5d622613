// Recursion through tasks, through several functions and through a lock. Intel's GPUs get none of
// it as calls.
// UNSUPPORTED: stock-runtime
// RUN: %cc %s -o %t && %run %t

#include "expect.h"

enum { kThreads = 8 };

#pragma omp begin declare target
static long count_leaves(int depth) {
  if (depth == 0) {
    return 1;
  }
  long left = 0, right = 0;
#pragma omp task shared(left)
  left = count_leaves(depth - 1);
#pragma omp task shared(right)
  right = count_leaves(depth - 1);
#pragma omp taskwait
  return left + right;
}

// These differ in their parameters, results and frames, and each reads its caller's local.
static float halve(const int* above, float weight);

__attribute__((noinline)) static long triple(int number, const float* above) {
  const int next[2] = {number % 2 != 0 ? 3 * number + 1 : number, number};
  return number == 1 ? (long)*above : (long)halve(next, *above + 1) + next[1];
}

__attribute__((noinline)) static float halve(const int* above, float weight) {
  _Alignas(32) const float own = weight;
  return (float)triple(above[0] / 2, &own) + own;
}

__attribute__((noinline)) static void count_under_lock(int depth, long* count) {
  if (depth > 0) {
    count_under_lock(depth - 1, count);
#pragma omp critical
    *count += depth;
    count_under_lock(depth - 1, count);
  }
}
#pragma omp end declare target

static void tasks(void) {
  volatile int depth = 4;
  long count = 0;
#pragma omp target map(from : count)
  count = count_leaves(depth);
  EXPECT_EQ(count, 16);
}

static void several_functions(void) {
  const float zero = 0;
  long got[kThreads][2];
#pragma omp target teams distribute parallel for map(from : got) map(to : zero)
  for (int i = 0; i < kThreads; i++) {
    got[i][0] = triple(i + 1, &zero);
    got[i][1] = (long)halve(&(int){2 * i + 2}, 5);
  }
  EXPECT_EACH(i, kThreads, got[i][0], triple(i + 1, &zero));
  EXPECT_EACH(i, kThreads, got[i][1], (long)halve(&(int){2 * i + 2}, 5));
}

static void lock(void) {
  long count = 0;
  int threads = 0, depth = 3;
#pragma omp target parallel num_threads(kThreads) map(count, threads)
  {
    count_under_lock(depth, &count);
    count_under_lock(depth - 1, &count);
#pragma omp single
    threads = omp_get_num_threads();
  }
  EXPECT_EQ(count, threads * (11 + 4));
}

int main(int argc, char** argv) {
  CASE(tasks);
  CASE(several_functions);
  CASE(lock);
  return finish();
}
