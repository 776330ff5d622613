// The source of the saved compilations beside it.
#include <assert.h>
#include <stdio.h>

__device__ int calls = 40;
__constant__ double factor = 1.5;

// It is larger than any vendor's launch takes, so the manifest lists it.
struct Table {
  int values[2500];
};

template <class T>
__global__ void __launch_bounds__(64) reverse(T* values) {
  __shared__ T copy[64];
  copy[threadIdx.x] = values[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  values[blockIdx.x * 64 + threadIdx.x] = copy[63 - threadIdx.x] * factor;
  atomicAdd(&calls, 1);
}

extern "C" __global__ void look_up(int* index, Table table) {
  *index = table.values[*index];
}

extern "C" __global__ void print(long long number) {
  printf("%s has %d, %.2f and %lld\n", "the kernel", calls, factor, number);
}

extern "C" __global__ void insist(int value) {
  assert(value > 0);
}
