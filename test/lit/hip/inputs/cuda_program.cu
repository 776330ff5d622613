// As under nvcc, it needs no header of CUDA's.
#include <cuda.h>

#include <vector>

#include "expect.h"

#ifndef __CUDACC__
#error "this is CUDA"
#endif

__constant__ int offset;

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 0;
#endif
}

// CUDA's warps have 32 lanes, whatever the device's have.
__global__ void by_warps(unsigned* out) {
  const unsigned thread = threadIdx.x;
  out[thread] = __shfl_sync(0xffffffff, thread, 1) + warpSize * side() + offset;
  out[64 + thread] = __ballot_sync(0xffffffff, thread % 32 == thread / 32 + 1);
  out[128 + thread] =
      __shfl_down_sync(0xffffffff, thread, 16) + 100 * __any_sync(0xffffffff, thread == 40);
}

int main() {
  const int hundreds = 200;
  unsigned* out;
  cudaStream_t stream;
  cudaDeviceProp device;
  int lanes = 0;
  std::vector<unsigned> got(192);
  EXPECT_EQ(cudaGetDeviceProperties(&device, 0), cudaSuccess);
  EXPECT_EQ(cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0), cudaSuccess);
  EXPECT(device.warpSize == 32 && lanes == 32);
  EXPECT_EQ(cudaMalloc(&out, 192 * sizeof *out), cudaSuccess);
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  EXPECT_EQ(cudaMemcpyToSymbol(offset, &hundreds, sizeof hundreds), cudaSuccess);
  by_warps<<<1, 64, 0, stream>>>(out);
  EXPECT_EQ(cudaMemcpyAsync(got.data(), out, 192 * sizeof *out, cudaMemcpyDeviceToHost, stream),
            cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EACH(i, 64, got[i], i / 32 * 32 + 1 + 32 + 200);
  EXPECT_EACH(i, 64, got[64 + i], i < 32 ? 2 : 4);
  EXPECT_EACH(i, 64, got[128 + i], (i % 32 < 16 ? i + 16 : i) + (i < 32 ? 0 : 100));
  int* managed;
  EXPECT_EQ(cudaMallocManaged(&managed, sizeof *managed), cudaSuccess);
  EXPECT_EQ(cudaMemPrefetchAsync(managed, sizeof *managed, 0, stream), cudaSuccess);
  const cudaMemLocation host = {cudaMemLocationTypeHost, 99},
                        absent = {cudaMemLocationTypeDevice, 99};
  EXPECT_EQ(cudaMemPrefetchAsync(managed, sizeof *managed, host, 0, stream), cudaSuccess);
  EXPECT_EQ(cudaMemPrefetchAsync(managed, sizeof *managed, absent, 0), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaFree(managed), cudaSuccess);
  EXPECT_EQ(side() + FROM_XCOMPILER, 5);
  EXPECT_EQ(cudaFree(out), cudaSuccess);
  EXPECT_EQ(cudaFree(out), cudaErrorInvalidValue);
  return finish();
}
