extern "C" __global__ void add(double* total) {
  atomicAdd(total, 1.0);
}
