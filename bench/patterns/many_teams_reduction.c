// A reduction whose num_teams gives one iteration to each thread should cost little more than a
// block's sum and an atomic.
#include "bench/patterns/pattern.h"

static float total(int n, const float* a) {
  float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(n / 256) \
    thread_limit(256)
  for (int i = 0; i < n; i++) {
    sum += a[i];
  }
  return sum;
}

int main(void) {
  int n = opaque(1 << 22);
  float* a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) {
    a[i] = i % 2;
  }
  float sum = 0;
#pragma omp target enter data map(to : a[0 : n])
  MEASURE(best, 200, sum = total(n, a));
  return report("many_teams_reduction", best, sum == n / 2);
}
