// Kernels for AMD's own HIP, whose packages have no headers. These are what clang's launches call.
struct dim3 {
  constexpr dim3(unsigned width) : x(width) {}
  unsigned x, y = 1, z = 1;
};

extern "C" {
int __hipPushCallConfiguration(dim3 blocks, dim3 threads, unsigned long shared_bytes, void* stream);
int hipLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                    unsigned long shared_bytes, void* stream);
}

// It is slow to start, so that work which does not wait for it goes first.
static __attribute__((global)) void triple(int* values) {
  for (volatile int turn = 0; turn < 20000; turn = turn + 1) {
  }
  values[__builtin_amdgcn_workitem_id_x()] *= 3;
}

extern "C" void triple_with_hip(int* values, int count, void* stream) {
  triple<<<1, count, 0, stream>>>(values);
}
