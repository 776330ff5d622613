// A member of an archive that nothing needs, and that would not link.
#include <hip/hip_runtime.h>

__device__ int missing();
__constant__ int factor;

__global__ void unused(int* out) {
  *out = missing() + factor;
}
