// Each batch is one `nowait` region, so that uploads, kernels and downloads of different batches
// overlap. The row is all the batches, from host memory to host memory.
#include "bench/apps/pipeline.h"

#include "bench/offload.h"

static void filter(int inputs, int outputs, const float* taps, const float* input, float* output) {
  // These only name dependences, which bound the device memory in use.
  [[maybe_unused]] char lanes[kInFlight];
  for (int batch = 0; batch < kBatches; ++batch) {
    const float* in = input + batch * inputs;
    float* out = output + batch * outputs;
#pragma omp target teams distribute parallel for nowait depend(inout : lanes[batch % kInFlight]) \
    map(to : in[ : inputs]) map(from : out[ : outputs])
    for (int i = 0; i < outputs; ++i) {
      float sum = 0;
      for (int tap = 0; tap < kTaps; ++tap) {
        sum += taps[tap] * in[i + tap];
      }
      out[i] = sum;
    }
  }
#pragma omp taskwait
}

int main(int argc, char** argv) {
  const Signal signal(wants_small_size(argc, argv));
  require_device();
  float* input = allocate_pinned<float>(kBatches * signal.inputs);
  float* output = allocate_pinned<float>(kBatches * signal.outputs);
  signal.fill(input);
  const float* taps = signal.taps.data();

#pragma omp target data map(to : taps[ : kTaps])
  signal.measure_and_check(output,
                           [&] { filter(signal.inputs, signal.outputs, taps, input, output); });
  free_pinned(input);
  free_pinned(output);
}
