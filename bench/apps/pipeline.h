// The work of pipeline.cpp and pipeline.cu: a filter over batches of samples in pinned memory.
#pragma once

#include "bench/measure.h"

constexpr int kBatches = 16;
constexpr int kInFlight = 4;
constexpr int kTaps = 128;

// Samples and taps are small whole numbers, so sums are exact in any order. The signal repeats, so
// one period of sums checks every output.
struct Signal {
  static constexpr int kPeriod = 251;

  explicit Signal(bool small) : outputs(small ? 1 << 10 : 1 << 21), inputs(outputs + kTaps) {
    for (int tap = 0; tap < kTaps; ++tap) {
      taps.push_back(static_cast<float>(1 + tap % 7));
    }
  }

  static float sample(int position) { return static_cast<float>(1 + position % kPeriod); }

  void fill(float* input) const {
    for (int i = 0; i < kBatches * inputs; ++i) {
      input[i] = sample(i);
    }
  }

  // Times `run`, then checks a run of its own: an earlier one's output could hide a late copy.
  template <class Run>
  void measure_and_check(float* output, Run run) const {
    measure("app_pipeline", 1, run);
    std::fill_n(output, kBatches * outputs, 0);
    run();

    float expected[kPeriod] = {};
    for (int phase = 0; phase < kPeriod; ++phase) {
      for (int tap = 0; tap < kTaps; ++tap) {
        expected[phase] += taps[tap] * sample(phase + tap);
      }
    }
    for (int batch = kBatches - 1; batch >= 0; --batch) {
      for (int i = 0; i < outputs; ++i) {
        require(output[batch * outputs + i] == expected[(batch * inputs + i) % kPeriod],
                "app_pipeline");
      }
    }
  }

  int outputs;  // in each batch
  int inputs;   // in each batch
  std::vector<float> taps;
};
