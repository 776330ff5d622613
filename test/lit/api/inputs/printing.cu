extern "C" __global__ void greet(double value) {
  printf("thread %u of %s has %.2f and %lld\n", threadIdx.x, "the block", value, -(1LL << 40));
}
