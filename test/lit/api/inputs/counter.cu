__device__ int count;

extern "C" __global__ void bump(int step) {
  count += step;
}
