// ./dev run examples/hip/saxpy.hip
#include <hip/hip_runtime.h>

#include <vector>

#define CHECK(call)                                      \
  if (hipError_t error = (call); error != hipSuccess) {  \
    printf("%s: %s\n", #call, hipGetErrorString(error)); \
    return 1;                                            \
  }

__constant__ float factor;

__global__ void saxpy(int count, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    y[i] += factor * x[i];
  }
}

int main() {
  constexpr int kCount = 1 << 16;
  constexpr size_t kBytes = kCount * sizeof(float);
  std::vector<float> values(kCount, 1);
  const float two = 2;
  float *x, *y;
  hipDeviceProp_t device;
  CHECK(hipGetDeviceProperties(&device, 0));
  CHECK(hipMalloc(&x, kBytes));
  CHECK(hipMalloc(&y, kBytes));
  CHECK(hipMemcpy(x, values.data(), kBytes, hipMemcpyHostToDevice));
  CHECK(hipMemcpy(y, x, kBytes, hipMemcpyDeviceToDevice));
  CHECK(hipMemcpyToSymbol(HIP_SYMBOL(factor), &two, sizeof two));

  saxpy<<<kCount / 256, 256>>>(kCount, x, y);
  CHECK(hipGetLastError());

  CHECK(hipMemcpy(values.data(), y, kBytes, hipMemcpyDeviceToHost));
  CHECK(hipFree(x));
  CHECK(hipFree(y));
  const bool is_right = values == std::vector<float>(kCount, 3);
  printf("%s on %s\n", is_right ? "PASS" : "FAIL", device.name);
  return is_right ? 0 : 1;
}
