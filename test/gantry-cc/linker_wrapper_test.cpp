#include "compiler/driver/linker_wrapper.h"

#include <gmock/gmock.h>

namespace gantry::cc {
namespace {

using testing::Contains;
using testing::ElementsAre;

TEST(LinkerWrapper, EveryDeviceIsLinkedByGantryLink) {
  const Arguments command = wrapper_command(
      read_wrapped_link({"--gantry-level=3", "a.o", "--gantry-tools=/llvm"}), "/my lib");
  EXPECT_EQ(command.front(), "/llvm/clang-linker-wrapper");
  EXPECT_THAT(command, Contains("--device-linker=--level=3"));
  for (Vendor vendor : kVendors) {
    EXPECT_THAT(command, Contains(fmt::format("--device-compiler={0}=-B/my lib/gantry/clang-22/{0}",
                                              triple_of(vendor))));
  }
  EXPECT_THAT(command, Contains("--device-linker=amdgcn-amd-amdhsa=--runtime=/my lib/gantry/"
                                "clang-22/amdgcn-amd-amdhsa/libompdevice.a"));
  EXPECT_EQ(command.back(), "/my lib/gantry/link/older_entries.o");
}

TEST(LinkerWrapper, Clang19sOptionsAreTranslated) {
  const WrappedLink link = read_wrapped_link(
      {"--opt-level=O1", "--device-debug", "--ptxas-arg=-v", "a.o", "-lomptarget.devicertl"});
  EXPECT_THAT(link.arguments, ElementsAre("--device-compiler=-O1", "--device-compiler=-g",
                                          "--device-compiler=nvptx64-nvidia-cuda=-Xcuda-ptxas",
                                          "--device-compiler=nvptx64-nvidia-cuda=-v", "a.o"));
}

}  // namespace
}  // namespace gantry::cc
