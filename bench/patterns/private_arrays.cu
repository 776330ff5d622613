// The twin of private_arrays.c. It waits after each launch, so that only the kernels differ.
#include "bench/patterns/twin.h"

#define BARRIER __syncthreads()

__global__ void mix(const double* in, double* out) {
  __shared__ double plane[256], weight[16][16];
  int team = blockIdx.x, thread = threadIdx.x;
#include "bench/patterns/private_arrays.h"
}

#ifndef __CUDACC_RTC__
int main() {
  int teams = opaque(4000), n = teams * 256;
  double* host = zeroes<double>(n * 8);
  double* out = upload(host, n);
  for (int i = 0; i < n * 8; i++) {
    host[i] = i % 7;
  }
  double* in = upload(host, n * 8);
  MEASURE(best, 20, mix<<<teams, 256>>>(in, out); FINISH());
  download(host, out, n);
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += host[i];
  }
  return report("private_arrays", best, sum == 1453978880.0);
}
#endif
