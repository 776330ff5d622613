#include "compiler/driver/link/register_limits.h"

#include <gtest/gtest.h>

namespace gantry::cc {
namespace {

const std::string kPtx = ".entry k(\n)\n.maxntid 128\n{\n}\n";

SpillReport assembled(uint32_t registers, uint32_t spill_bytes = 0) {
  return {.kernels = {{"k", spill_bytes}}, .registers = {{"k", registers}}};
}

std::string with_limit(int registers) {
  return ".entry k(\n)\n.maxntid 128\n.maxnreg " + std::to_string(registers) + "\n{\n}\n";
}

TEST(RegisterLimits, AKernelGetsWhatItWouldNeedWithoutItsParameters) {
  RegisterLimits limits({{"k", 22}}, assembled(70), "sm_90");
  EXPECT_EQ(limits.applied_to(kPtx), with_limit(48));
  EXPECT_FALSE(limits.relax(assembled(48, 52)));
}

TEST(RegisterLimits, ThereIsNoneThatWouldAddNoWarp) {
  EXPECT_TRUE(RegisterLimits({{"k", 3}}, assembled(70), "sm_90").empty());
  EXPECT_TRUE(RegisterLimits({{"k", 20}}, assembled(32), "sm_90").empty());
  EXPECT_TRUE(RegisterLimits({{"k", 20}}, assembled(40), "sm_86").empty());
}

TEST(RegisterLimits, OneThatSpillsMoreThanTheParametersGivesWay) {
  RegisterLimits limits({{"k", 14}}, assembled(70), "sm_90");
  EXPECT_EQ(limits.applied_to(kPtx), with_limit(56));
  EXPECT_TRUE(limits.relax(assembled(56, 60)));
  EXPECT_EQ(limits.applied_to(kPtx), with_limit(64));
  EXPECT_TRUE(limits.relax(assembled(64, 60)));
  EXPECT_EQ(limits.applied_to(kPtx), kPtx);
  EXPECT_FALSE(limits.relax(assembled(70, 60)));
}

}  // namespace
}  // namespace gantry::cc
