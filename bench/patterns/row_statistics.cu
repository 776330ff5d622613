// The twin of row_statistics.c. It waits after each launch, so that only the kernels differ.
#include "bench/patterns/twin.h"

__global__ void standardise(int cols, const float* in, float* out) {
  in += blockIdx.x * cols;
  out += blockIdx.x * cols;
  float mean = 0, spread = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) {
    mean += in[c];
  }
  mean = block_sum(mean) / cols;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) {
    spread += (in[c] - mean) * (in[c] - mean);
  }
  float scale = 1 / sqrtf(block_sum(spread) / cols);
  for (int c = threadIdx.x; c < cols; c += blockDim.x) {
    out[c] = (in[c] - mean) * scale;
  }
}

#ifndef __CUDACC_RTC__
int main() {
  int rows = opaque(8192), cols = opaque(768), n = rows * cols;
  float* host = zeroes<float>(n);
  float* out = upload(host, n);
  for (int i = 0; i < n; i++) {
    host[i] = i / cols % 7 + i % 2 * 4;
  }
  float* in = upload(host, n);
  MEASURE(best, 200, standardise<<<rows, 128>>>(cols, in, out); FINISH());
  download(host, out, n);
  bool is_right = true;
  for (int i = 0; i < n; i++) {
    is_right &= host[i] == i % 2 * 2 - 1;
  }
  return report("row_statistics", best, is_right);
}
#endif
