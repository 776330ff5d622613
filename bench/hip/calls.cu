// What the runtime API's commonest calls cost. gantry-hipcc and nvcc both build this file.
#include "bench/native.h"

__global__ void bump(long* count, int term) {
  *count += term;
}

int main() {
  constexpr int kBatch = 500;
  long* count = allocate_on_device<long>(1);
  long launched = 0;
  long got = 0;
  ok(cudaMemset(count, 0, sizeof got));
  auto launch = [&](cudaStream_t stream) {
    bump<<<1, 1, 0, stream>>>(count, 1);
    ++launched;
  };
  auto launch_batch = [&](cudaStream_t stream) {
    for (int i = 0; i < kBatch; ++i) {
      launch(stream);
    }
    ok(cudaDeviceSynchronize());
  };
  measure("hip_launch", 40, [&] { launch_batch(nullptr); }, kBatch);
  measure("hip_launch_wait", 2000, [&] {
    launch(nullptr);
    ok(cudaDeviceSynchronize());
  });
  measure("hip_launch_read", 2000, [&] {
    launch(nullptr);
    ok(cudaMemcpy(&got, count, sizeof got, cudaMemcpyDeviceToHost));
  });
  measure("hip_write_launch", 2000, [&] {
    ok(cudaMemcpy(count, &launched, sizeof launched, cudaMemcpyHostToDevice));
    launch(nullptr);
  });

  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  ok(cudaEventCreate(&start));
  ok(cudaEventCreate(&stop));
  measure("hip_launch_timed", 2000, [&] {
    float milliseconds = 0;
    ok(cudaEventRecord(start));
    launch(nullptr);
    ok(cudaEventRecord(stop));
    ok(cudaEventSynchronize(stop));
    ok(cudaEventElapsedTime(&milliseconds, start, stop));
  });

  cudaStream_t stream = nullptr;
  ok(cudaStreamCreate(&stream));
  measure("hip_launch_stream", 40, [&] { launch_batch(stream); }, kBatch);
  ok(cudaMemcpy(&got, count, sizeof got, cudaMemcpyDeviceToHost));
  require(got == launched, "a launch was lost");
}
