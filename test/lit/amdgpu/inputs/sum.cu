extern "C" __global__ void add(double* total, int* bits) {
  atomicAdd(total, 1.0);
  atomicOr(bits, threadIdx.x);
}
