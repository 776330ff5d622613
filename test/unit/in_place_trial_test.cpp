#include "plugins-nextgen/common/in_place_trial.h"

#include <gtest/gtest.h>

namespace gantry {
namespace {

using std::chrono::microseconds;

struct Outcome {
  int64_t microseconds = 0;
  int in_place = 0;
};

Outcome run(InPlaceTrial& trial, int launches, int with_copies, int in_place,
            bool only_results = false, uint64_t signature = 1) {
  Outcome outcome;
  for (int i = 0; i < launches; ++i) {
    const bool chosen = trial.choose_in_place(signature);
    const int took = chosen ? in_place : with_copies;
    trial.record(microseconds(took), only_results);
    outcome.microseconds += took;
    outcome.in_place += chosen ? 1 : 0;
  }
  return outcome;
}

TEST(InPlaceTrial, AKernelThatGainsStaysInPlaceThroughAnInterrupt) {
  InPlaceTrial trial;
  EXPECT_EQ(run(trial, 100, 24, 12).in_place, 92);
  run(trial, 1, 24, 200);
  EXPECT_EQ(run(trial, 100, 24, 12).in_place, 100);
}

TEST(InPlaceTrial, LossesStayASmallShare) {
  for (int in_place : {25, 30, 100, 2400}) {
    InPlaceTrial trial;
    EXPECT_LT(run(trial, 100000, 24, in_place).microseconds, 100000 * 24 * 1.03) << in_place;
  }
}

TEST(InPlaceTrial, ALongKernelIsTriedOnlyForTheResultsOfAReduction) {
  InPlaceTrial plain;
  EXPECT_EQ(run(plain, 100, 200, 190).in_place, 0);
  InPlaceTrial reduction;
  EXPECT_GT(run(reduction, 100, 200, 190, true).in_place, 0);
}

TEST(InPlaceTrial, OtherWorkIsMeasuredAfresh) {
  InPlaceTrial trial;
  run(trial, 100, 24, 12);
  EXPECT_EQ(run(trial, 100, 5000, 500000, false, 2).in_place, 0);
  // A change that the signature misses costs one launch.
  run(trial, 100, 24, 12);
  EXPECT_EQ(run(trial, 100, 5000, 500000).in_place, 1);
}

TEST(WorkSignature, CountsAScalarsOwnBytesExceptInAReduction) {
  auto signature = [](const KernelEnvironment& kernel, uint64_t slot) {
    WorkSignature work(kernel, 100);
    work.add_scalar(slot, 4);
    return work.value();
  };
  const KernelEnvironment plain{};
  const KernelEnvironment reduction = {.reduction_record_bytes = 8, .reduction_records = 1024};
  EXPECT_NE(signature(plain, 1), signature(plain, 2));
  EXPECT_EQ(signature(plain, 1), signature(plain, 0xdead00000001));
  EXPECT_EQ(signature(reduction, 1), signature(reduction, 2));
}

}  // namespace
}  // namespace gantry
