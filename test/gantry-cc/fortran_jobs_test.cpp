#include "compiler/driver/fortran_jobs.h"

#include <gmock/gmock.h>

namespace gantry::cc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Not;

TEST(FortranJobs, AnyArgumentSurvivesTheListing) {
  const Arguments job = {"flang", "", "a b", "\"$x\\", "line\n \"break"};
  std::string listing = "flang: warning: \"quoted\"\n";
  for (const std::string& argument : job) {
    listing += " " + quote_argument(argument);
  }
  const DriverPlan plan = read_plan(listing + "\n \"ld\"\n");
  EXPECT_THAT(plan.jobs, ElementsAre(job, Arguments{"ld"}));
  EXPECT_EQ(plan.messages, "flang: warning: \"quoted\"\n");
}

TEST(FortranJobs, CodeForNvidiaIsFixedAndStaysBitcode) {
  const Arguments host = {"flang", "-fc1", "-triple", "x86_64-pc-linux-gnu", "-emit-llvm-bc"};
  const std::vector<Arguments> jobs =
      adapt_for_devices({host,
                         {"flang", "-fc1", "-triple", "nvptx64-nvidia-cuda", "-target-cpu", "sm_90",
                          "-S", "-o", "a.s", "-x", "f95", "a.f90"},
                         {"ptxas", "--output-file", "a.o", "a.s"}},
                        {.library_dir = "/lib", .cuda = "/cuda"});
  const std::string libdevice = "/cuda/nvvm/libdevice/libdevice.10.bc";
  ASSERT_EQ(jobs.size(), 4U);
  EXPECT_EQ(jobs[0], host);
  EXPECT_THAT(jobs[1], IsSupersetOf({"-emit-llvm-bc", "a.f90", "a.o.front.bc"}));
  EXPECT_THAT(jobs[1], Not(Contains(libdevice)));
  EXPECT_THAT(jobs[2], ElementsAre("/bin/gantry-link", "--source=fortran", "--offload-arch=sm_90",
                                   "--emit-bitcode", "a.o.front.bc", "-o", "a.o.fixed.bc"));
  EXPECT_THAT(jobs[3], IsSupersetOf(Arguments{libdevice, "-opt-bisect-limit=0", "ir",
                                              "a.o.fixed.bc", "a.o"}));
}

TEST(FortranJobs, CodeForTheCpuDeviceStaysBitcode) {
  const Arguments host = {"flang", "-fc1", "-triple", GANTRY_HOST_TRIPLE, "-emit-obj"};
  Arguments device = host;
  device.emplace_back("-fopenmp-is-target-device");
  EXPECT_THAT(adapt_for_devices({host, device}, {}),
              ElementsAre(host, IsSupersetOf({"-emit-llvm-bc", "-opt-bisect-limit=0"})));
}

}  // namespace
}  // namespace gantry::cc
