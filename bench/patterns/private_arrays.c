// Short loops over a thread's own arrays, inside `teams` and `parallel`, should be unrolled as they
// are in a CUDA kernel.
#include "bench/patterns/pattern.h"

#define BARRIER _Pragma("omp barrier")

static void mix(int teams, const double* in, double* out) {
#pragma omp target teams num_teams(teams) thread_limit(256)
  {
    double plane[256], weight[16][16];
#pragma omp parallel
    {
      int team = omp_get_team_num(), thread = omp_get_thread_num();
#include "bench/patterns/private_arrays.h"
    }
  }
}

int main(void) {
  int teams = opaque(4000), n = teams * 256;
  double* in = malloc(n * 8 * sizeof *in);
  double* out = calloc(n, sizeof *out);
  for (int i = 0; i < n * 8; i++) {
    in[i] = i % 7;
  }
#pragma omp target enter data map(to : in[0 : n * 8], out[0 : n])
  MEASURE(best, 20, mix(teams, in, out));
#pragma omp target exit data map(from : out[0 : n])
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += out[i];
  }
  // Every term is a small whole number, so the sum is exact.
  return report("private_arrays", best, sum == 1453978880.0);
}
