// The twin of short_kernels.c. It waits only at the end of a round.
#include "bench/patterns/twin.h"

__global__ void step(int n, int* a) {
  int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) {
    a[i] += i % 3;
  }
}

#ifndef __CUDACC_RTC__
int main() {
  int n = opaque(8192);
  int* host = zeroes<int>(n);
  int* a = upload(host, n);
  MEASURE(best, 2000, step<<<n / 128, 128>>>(n, a));
  download(host, a, n);
  bool is_right = true;
  for (int i = 0; i < n; i++) {
    is_right &= host[i] == i % 3 * kRounds * 2000;
  }
  return report("short_kernels", best, is_right);
}
#endif
