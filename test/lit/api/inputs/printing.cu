extern "C" __global__ void greet(double value) {
  printf("thread %u of %s has %.2f and %lld\n", threadIdx.x, "the block", value, -(1LL << 40));
}

// Each thread prints a line, and then counts itself in `finished` unless that is null.
extern "C" __global__ void print_lines(int first, int* finished) {
  printf("line %07d\n", first + blockIdx.x * blockDim.x + threadIdx.x);
  if (finished != nullptr) {
    atomicAdd_system(finished, 1);
  }
}

extern "C" __global__ void print_for_ever() {
  while (true) {
    printf("again\n");
  }
}
