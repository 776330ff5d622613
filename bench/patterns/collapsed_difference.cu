// The twin of collapsed_difference.c. It waits after each launch, so that only the kernels differ.
#include "bench/patterns/twin.h"

__global__ void difference(int rows, int cols, const double* in, double* out) {
  int c = blockIdx.x * 64 + threadIdx.x;
  int r = blockIdx.y * 4 + threadIdx.y;
  int line = blockIdx.z * rows + r;
  if (c < cols && r < rows) {
    out[line * cols + c] = (in[line * (cols + 1) + c + 1] - in[line * (cols + 1) + c]) * 0.5;
  }
}

#ifndef __CUDACC_RTC__
int main() {
  int vars = opaque(4), rows = opaque(800), cols = opaque(1600);
  int n = vars * rows * cols, m = vars * rows * (cols + 1);
  double* host_in = zeroes<double>(m);
  double* host_out = zeroes<double>(n);
  for (int i = 0; i < m; i++) {
    host_in[i] = static_cast<double>(i) * i;
  }
  double* in = upload(host_in, m);
  double* out = upload(host_out, n);
  const dim3 tiles(cols / 64, rows / 4, vars);
  MEASURE(best, 200, difference<<<tiles, dim3(64, 4)>>>(rows, cols, in, out); FINISH());
  download(host_out, out, n);
  bool is_right = true;
  for (int i = 0; i < n; i++) {
    is_right &= host_out[i] == i + i / cols + 0.5;
  }
  return report("collapsed_difference", best, is_right);
}
#endif
