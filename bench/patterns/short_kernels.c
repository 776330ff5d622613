// Short regions on present data, whose results the host does not read between them, should follow
// each other as closely as launches on a stream.
#include "bench/patterns/pattern.h"

static void step(int n, int* a) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    a[i] += i % 3;
  }
}

int main(void) {
  int n = opaque(8192);
  int* a = calloc(n, sizeof *a);
#pragma omp target enter data map(to : a[0 : n])
  MEASURE(best, 2000, step(n, a));
#pragma omp target exit data map(from : a[0 : n])
  bool is_right = true;
  for (int i = 0; i < n; i++) {
    is_right &= a[i] == i % 3 * kRounds * 2000;
  }
  return report("short_kernels", best, is_right);
}
