// What the CUDA side of each pattern includes. The twins leave their memory for exit to free.
//
// gantry-rtc compiles their kernels too, for test/bench, and leaves the host's part out.
#pragma once

// Leaves the block's sum in every thread.
template <class T>
__device__ T block_sum(T x) {
  __shared__ T of_warp[32];
  for (int distance = 16; distance > 0; distance /= 2) {
    x += __shfl_xor_sync(~0U, x, distance);
  }
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    of_warp[threadIdx.x / 32] = x;
  }
  __syncthreads();
  x = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) {
    x += of_warp[warp];
  }
  return x;
}

#ifndef __CUDACC_RTC__
#include "bench/patterns/timing.h"

#define FINISH() cudaDeviceSynchronize()

template <class T>
T* upload(const T* host, size_t count) {
  T* device = nullptr;
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyDefault);
  return device;
}

template <class T>
void download(T* host, const T* device, size_t count) {
  cudaMemcpy(host, device, count * sizeof(T), cudaMemcpyDefault);
}

template <class T>
T* zeroes(size_t count) {
  return static_cast<T*>(calloc(count, sizeof(T)));
}

// The last error is that of any call since the program began.
inline int report(const char* row, double figure, bool is_right) {
  return report_if(is_right && cudaGetLastError() == cudaSuccess, row, figure);
}
#endif
