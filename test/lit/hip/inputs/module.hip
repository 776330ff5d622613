#include <hip/hip_runtime.h>

__device__ int bias = 100;

extern "C" __global__ void combine(char small, long* out, short middle, double real) {
  *out = small + middle + real + bias;
}
