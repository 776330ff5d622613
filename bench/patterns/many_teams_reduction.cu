// The twin of many_teams_reduction.c. Each launch has a sum of its own, which is already zero.
#include "bench/patterns/twin.h"

__global__ void total(const float* a, float* sum) {
  float part = block_sum(a[blockIdx.x * 256 + threadIdx.x]);
  if (threadIdx.x == 0) {
    atomicAdd(sum, part);
  }
}

#ifndef __CUDACC_RTC__
int main() {
  const int repeats = 200;
  int n = opaque(1 << 22);
  float* host = zeroes<float>(n);
  float* sums = upload(host, kRounds * repeats);
  for (int i = 0; i < n; i++) {
    host[i] = i % 2;
  }
  float* a = upload(host, n);
  float sum = 0;
  MEASURE(best, repeats, total<<<n / 256, 256>>>(a, sums); download(&sum, sums++, 1));
  return report("many_teams_reduction", best, sum == n / 2);
}
#endif
