#include "compiler/driver/fortran_jobs.h"

#include <gmock/gmock.h>

namespace gantry::cc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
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

const Arguments kHostsJob = {"flang",         "-fc1",        "-triple", GANTRY_HOST_TRIPLE,
                             "-emit-llvm-bc", "-target-cpu", "x86-64",  "-o",
                             "a.bc",          "-x",          "f95",     "a.f90"};
const std::vector<Arguments> kPlanForNvidia = {
    kHostsJob,
    {"flang", "-fc1", "-triple", "nvptx64-nvidia-cuda", "-target-cpu", "sm_90", "-S",
     "-fopenmp-host-ir-file-path", "a.bc", "-fopenmp-is-target-device", "-o", "a.s", "-x", "f95",
     "a.f90"},
    {"ptxas", "--gpu-name", "sm_90", "--output-file", "a.o", "a.s"},
    {"packager", "-o", "a.out", "--image=file=a.o,triple=nvptx64-nvidia-cuda,arch=sm_90"}};

TEST(FortranJobs, CodeForNvidiaComesFromTheHostsJobAndStaysBitcode) {
  const std::vector<Arguments> jobs =
      adapt_for_devices(kPlanForNvidia, {}, {.library_dir = "/lib", .cuda = "/cuda"});
  const std::string libdevice = "/cuda/nvvm/libdevice/libdevice.10.bc";
  ASSERT_EQ(jobs.size(), 5U);
  EXPECT_THAT(jobs[0], IsSupersetOf({"gantry-host", "a.f90", "a.bc"}));
  EXPECT_THAT(jobs[1], IsSupersetOf({"gantry-device", "a.bc.mlir", "a.o.fixed.bc.front.bc"}));
  EXPECT_THAT(jobs[1], Not(Contains("a.f90")));
  EXPECT_THAT(jobs[2],
              ElementsAre("/bin/gantry-link", "--source=fortran", "--offload-arch=sm_90",
                          "--emit-bitcode", "a.o.fixed.bc.front.bc", "-o", "a.o.fixed.bc"));
  EXPECT_THAT(jobs[3], IsSupersetOf(Arguments{libdevice, "-opt-bisect-limit=0", "ir",
                                              "a.o.fixed.bc", "a.o"}));
  EXPECT_EQ(jobs[4], kPlanForNvidia.back());
}

TEST(FortranJobs, IntelAndTheCpuGetImagesBesideAGpus) {
  const Request request = {.targets = {{Vendor::kIntel, "spirv64"}, {Vendor::kHost, "host"}}};
  const std::vector<Arguments> jobs = adapt_for_devices(kPlanForNvidia, request, {});
  EXPECT_THAT(jobs, Contains(Contains("--offload-arch=spirv64")));
  EXPECT_THAT(jobs, Contains(Contains("--offload-arch=host")));
  EXPECT_THAT(jobs.back(), ElementsAre("packager", "-o", "a.out", HasSubstr("arch=sm_90"),
                                       HasSubstr("triple=spirv64-intel,arch=generic"),
                                       HasSubstr("triple=" GANTRY_HOST_TRIPLE ",arch=generic")));
}

}  // namespace
}  // namespace gantry::cc
