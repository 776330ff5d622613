// A member of an archive that nothing needs, and that would not link.
#include <hip/hip_runtime.h>

__device__ int missing();

__global__ void unused(int* out) {
  *out = missing();
}
