#include "compiler/driver/link/spill_report.h"

#include <gmock/gmock.h>

namespace gantry::cc {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr std::string_view kMessages = R"(ptxas info    : 209 bytes gmem
ptxas info    : Compiling entry function 'light' for 'sm_90'
ptxas info    : Function properties for light
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 8 registers, used 0 barriers
ptxas warning : Value of minnctapersm for entry heavy is out of range
ptxas info    : Compiling entry function 'heavy' for 'sm_90'
ptxas info    : Function properties for heavy
    864 bytes stack frame, 40 bytes spill stores, 48 bytes spill loads
ptxas info    : Used 64 registers, used 1 barriers, 864 bytes cumulative stack size
ptxas info    : Function properties for callee
    0 bytes stack frame, 1544 bytes spill stores, 1560 bytes spill loads
)";

TEST(SpillReport, InAWholeProgramAKernelAnswersForWhatItCalls) {
  const SpillReport report = SpillReport::from_ptxas(kMessages, true);
  EXPECT_THAT(report.kernels, ElementsAre(Pair("heavy", 1584)));
  EXPECT_THAT(report.functions, IsEmpty());
}

TEST(SpillReport, InARelocatableObjectAFunctionStandsAlone) {
  const SpillReport report = SpillReport::from_ptxas(kMessages, false);
  EXPECT_THAT(report.kernels, ElementsAre(Pair("heavy", 40)));
  EXPECT_THAT(report.functions, ElementsAre(Pair("callee", 1544)));
}

TEST(SpillReport, TheAssemblersOwnWarningsStay) {
  EXPECT_EQ(without_information(kMessages),
            "ptxas warning : Value of minnctapersm for entry heavy is out of range\n");
}

}  // namespace
}  // namespace gantry::cc
