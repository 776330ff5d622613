// The twin of pipeline.cpp. Batches take turns on a few streams, and it waits only at the end.
#include "bench/apps/pipeline.h"
#include "bench/native.h"

constexpr int kThreads = 256;

__global__ void filter(int outputs, const float* __restrict__ taps, const float* __restrict__ in,
                       float* __restrict__ out) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < outputs) {
    float sum = 0;
    for (int tap = 0; tap < kTaps; ++tap) {
      sum += taps[tap] * in[i + tap];
    }
    out[i] = sum;
  }
}

struct Lane {
  cudaStream_t stream;
  float* in;
  float* out;
};

int main(int argc, char** argv) {
  const Signal signal(wants_small_size(argc, argv));
  const int inputs = signal.inputs;
  const int outputs = signal.outputs;
  float* input = allocate_pinned<float>(kBatches * inputs);
  float* output = allocate_pinned<float>(kBatches * outputs);
  signal.fill(input);
  Lane lanes[kInFlight];
  for (Lane& lane : lanes) {
    lane = {make_stream(), allocate_on_device<float>(inputs), allocate_on_device<float>(outputs)};
  }
  const float* taps = upload(signal.taps, lanes[0].stream);

  const int blocks = blocks_for(outputs, kThreads);
  signal.measure_and_check(output, [&] {
    for (int batch = 0; batch < kBatches; ++batch) {
      const Lane& lane = lanes[batch % kInFlight];
      copy_async(lane.in, input + batch * inputs, inputs, lane.stream);
      filter<<<blocks, kThreads, 0, lane.stream>>>(outputs, taps, lane.in, lane.out);
      copy_async(output + batch * outputs, lane.out, outputs, lane.stream);
    }
    for (const Lane& lane : lanes) {
      ok(cudaStreamSynchronize(lane.stream));
    }
  });
}
