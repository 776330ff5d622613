// Launches, and what can be asked of a kernel.
//
// RUN: %hipcc %s -o %t && %run %t | FileCheck %s
// CHECK: a kernel says 42
// CHECK: PASS
// CHECK-NEXT: nobody waited for 7
//
// RUN: env FAIL=1 %run %t 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT-DAG: value > 0
// FAULT-DAG: gantry: error: {{.*}}device 0
// FAULT: PASS

#include "hip_checks.h"

__global__ void place(unsigned* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * 24 + thread] = block * 100 + thread;
}

struct Empty {};
struct alignas(32) Wide {
  char first;
  double second;
};
struct Large {
  int values[2000];
};

__global__ void many_kinds(long* out, bool flag, Empty, char letter, Wide wide, short small,
                           float3 vector, Large large, double real) {
  *out = flag + letter + wide.first + wide.second + small + vector.z + large.values[1999] + real;
}

template <int kFactor, class Function>
__global__ void apply(int* out, Function function) {
  *out = kFactor * function();
}

__global__ __launch_bounds__(64) void reverse(int* out) {
  __shared__ int fixed[100];
  extern __shared__ int flexible[];
  fixed[threadIdx.x] = flexible[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = fixed[blockDim.x - 1 - threadIdx.x] + flexible[blockDim.x - 1 - threadIdx.x];
}

__global__ void say(const bool is_last, int value) {
  assert(value > 0);
  printf(is_last ? "nobody waited for %d\n" : "a kernel says %d\n", value);
}

static int launch_for_value() {
  DeviceArray<int> out(1);
  apply<2><<<1, 1>>>(out.data, [] __device__() { return 4; });
  return out.read()[0];
}

static const int from_a_constructor = launch_for_value();

static void grids() {
  DeviceArray<unsigned> out(12 * 24);
  hipLaunchKernelGGL(place, dim3(3, 2, 2), dim3(2, 3, 4), 0, 0, out.data);
  const std::vector<unsigned> got = out.read();
  EXPECT_EACH(i, got.size(), got[i], i / 24 * 100 + i % 24);
}

static void arguments() {
  DeviceArray<long> out(1);
  Large large = {};
  large.values[1999] = 64;
  // They are read at the launch, though the kernel cannot start yet.
  Gate gate;
  gate.hold(nullptr);
  many_kinds<<<1, 1>>>(out.data, true, {}, 2, {4, 8}, 16, {0, 0, 32}, large, 128);
  large.values[1999] = 0;
  gate.is_open = true;
  EXPECT_EQ(out.read()[0], 255);
  EXPECT_EQ(from_a_constructor, 8);
}

static void ways_to_launch() {
  DeviceArray<int> out(2);
  const int captured = 5;
  auto function = [=] __device__() { return captured; };
  hipLaunchKernelGGL(HIP_KERNEL_NAME(apply<3, decltype(function)>), 1, 1, 0, 0, out.data, function);
  EXPECT_EQ(out.read()[0], 15);
  void* pointers[] = {&out.data};
  EXPECT_HIP(hipLaunchKernel((const void*)reverse, 1, 2, pointers, 8, nullptr));
  EXPECT(out.read() == (std::vector<int>{2, 0}));
  // An argument launches another kernel, between this one's configuration and its launch.
  void (*kernel)(int*) = reverse;
  kernel<<<1, 1, 4>>>(out.data + launch_for_value() - 8);
  EXPECT(out.read() == (std::vector<int>{0, 0}));
  say<<<1, 1>>>(false, 42);
  EXPECT_HIP(hipDeviceSynchronize());
}

static void attributes() {
  hipFuncAttributes figures;
  hipDeviceProp_t device;
  EXPECT_HIP(hipFuncGetAttributes(&figures, reverse));
  EXPECT_HIP(hipGetDeviceProperties(&device, 0));
  EXPECT_EQ(figures.maxThreadsPerBlock, 64);
  EXPECT(figures.sharedSizeBytes >= 400 && figures.sharedSizeBytes < 8192);
  EXPECT(figures.numRegs > 0 || has_feature("host") || has_feature("spirv64"));
  const int most = figures.maxDynamicSharedSizeBytes;
  EXPECT_EQ(most + figures.sharedSizeBytes, device.sharedMemPerBlock);
  EXPECT_HIP(hipFuncSetAttribute(reverse, hipFuncAttributeMaxDynamicSharedMemorySize, most));
  EXPECT_HIP_FAILS(
      hipFuncSetAttribute(reverse, hipFuncAttributeMaxDynamicSharedMemorySize, most + 1),
      hipErrorInvalidValue);
  int light, heavy, blocks, threads;
  EXPECT_HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&light, reverse, 64, 0));
  EXPECT_HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&heavy, reverse, 64, most));
  EXPECT(heavy == 1 && (light > 1 || has_feature("host")));
  EXPECT_HIP(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, reverse));
  EXPECT_EQ(threads, 64);
  EXPECT_EQ(blocks, light * device.multiProcessorCount);
  EXPECT_HIP_FAILS(hipFuncGetAttributes(&figures, (const void*)attributes),
                   hipErrorInvalidDeviceFunction);
}

static void bad_configurations() {
  DeviceArray<int> out(1);
  struct {
    dim3 blocks, threads;
    size_t shared_bytes;
  } all[] = {{0, 1, 4}, {1, 0, 4}, {{1, 0, 1}, 1, 4}, {1, 65, 260}, {1, 1, size_t{1} << 33}};
  for (auto [blocks, threads, shared_bytes] : all) {
    reverse<<<blocks, threads, shared_bytes>>>(out.data);
    EXPECT_HIP(hipDeviceSynchronize());
    EXPECT_HIP_FAILS(hipPeekAtLastError(), hipErrorInvalidConfiguration);
  }
  EXPECT(strcmp(hipGetErrorName(hipErrorInvalidConfiguration), "hipErrorInvalidConfiguration") ==
         0);
  EXPECT(strcmp(hipGetErrorString((hipError_t)998), "unknown error") == 0);
}

static void a_fault() {
  static std::atomic<hipError_t> told{hipSuccess};
  auto callback = [](hipStream_t, hipError_t status, void*) { told = status; };
  Gate gate;
  gate.hold(nullptr);
  say<<<1, 1>>>(false, 0);
  EXPECT_HIP(hipStreamAddCallback(nullptr, callback, nullptr, 0));
  gate.is_open = true;
  void* memory;
  EXPECT_HIP_FAILS(hipDeviceSynchronize(), hipErrorLaunchFailure);
  EXPECT_HIP_FAILS(hipMalloc(&memory, 4), hipErrorLaunchFailure);
  for (int tick = 0; told == hipSuccess && tick < 20000; tick++) {
    usleep(1000);
  }
  EXPECT_EQ(told.load(), hipErrorLaunchFailure);
}

int main(int argc, char** argv) {
  if (getenv("FAIL") != nullptr) {
    CASE(a_fault);
    return finish();
  }
  CASE(grids);
  CASE(arguments);
  CASE(ways_to_launch);
  CASE(attributes);
  CASE(bad_configurations);
  const int status = finish();
  say<<<1, 1>>>(true, 7);
  return status;
}
