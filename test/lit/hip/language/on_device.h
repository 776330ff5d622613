// Shorthand for the tests of the kernel language.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>
#include <vector>

#include "expect.h"

// The same on the host and on the device, and unknown to the optimiser.
__host__ __device__ inline uint64_t random_bits(uint64_t seed) {
  seed = (seed + 1) * 0x9e3779b97f4a7c15;
  seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
  seed = (seed ^ seed >> 27) * 0x94d049bb133111eb;
  return seed ^ seed >> 31;
}

template <class To, class From>
__host__ __device__ To as(From from) {
  return __builtin_bit_cast(To, from);
}

template <class Result, class Function>
__global__ void store_each(Result* results, Function function) {
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int i = blockIdx.x * blockDim.x * blockDim.y * blockDim.z + thread;
  results[i] = function(i);
}

// What function(i) gives in each thread of a grid.
template <class Result, class Function>
std::vector<Result> on_device(unsigned blocks, dim3 threads, Function function) {
  std::vector<Result> results(blocks * threads.x * threads.y * threads.z);
  const size_t bytes = results.size() * sizeof(Result);
  Result* buffer = nullptr;
  EXPECT_EQ(hipMalloc(&buffer, bytes), hipSuccess);
  store_each<<<blocks, threads>>>(buffer, function);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  EXPECT_EQ(hipMemcpy(results.data(), buffer, bytes, hipMemcpyDeviceToHost), hipSuccess);
  EXPECT_EQ(hipFree(buffer), hipSuccess);
  return results;
}

// Checks an expression in `i`, in each thread of one block, against the host's `wanted`.
#define EXPECT_IN_BLOCK(threads, got, wanted)                                                     \
  {                                                                                               \
    const auto results = on_device<long long>(1, threads, [=] __device__(int i) { return got; }); \
    EXPECT_EACH(i, results.size(), results[i], wanted);                                           \
  }

inline int device_warp_size() {
  return on_device<int>(1, 1, [] __device__(int) { return warpSize; })[0];
}
