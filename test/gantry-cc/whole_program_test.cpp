#include "compiler/driver/link/whole_program.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

namespace gantry::nvptx_link {
namespace {

using testing::ElementsAre;

class WholeProgramTest : public testing::Test {
 protected:
  ~WholeProgramTest() override { std::remove(input_.c_str()); }

  std::optional<WholeProgram> plan(std::string_view contents, const char* option) {
    std::ofstream(input_) << contents;
    return plan_whole_program({"wrapper", "-o", "a b", "-arch", "sm_90", "--cuda-path=/my cuda",
                               input_, "-plugin-opt=O2", option});
  }

  static constexpr std::string_view kBitcode = "BC\xc0\xde and more";
  const std::string input_ = testing::TempDir() + "device-code-" + std::to_string(getpid());
};

TEST_F(WholeProgramTest, BitcodeIsCompiledToPtxAndThenAssembled) {
  const WholeProgram whole = plan(kBitcode, "-lompdevice").value_or(WholeProgram());
  EXPECT_THAT(whole.compile,
              ElementsAre("wrapper", "-o", "a b.ptx", "-arch", "sm_90", "--cuda-path=/my cuda",
                          input_, "-plugin-opt=O2", "-lompdevice", "--lto-emit-asm"));
  EXPECT_THAT(whole.assemble, ElementsAre("/my cuda/bin/ptxas", "-m64", "a b.ptx", "-o", "a b",
                                          "-arch", "sm_90", "-O2"));
}

TEST_F(WholeProgramTest, AnyOtherLinkIsLeftToNvlink) {
  EXPECT_FALSE(plan("\177ELF", "-lompdevice"));
  EXPECT_FALSE(plan("", "-lompdevice"));
  for (const char* option : {"-g", "--relocatable", "--lto-emit-asm", "missing.o", "-o"}) {
    EXPECT_FALSE(plan(kBitcode, option)) << option;
  }
}

// ptxas would give a missing variable a definition of its own.
TEST(WholeProgram, OnlyTheDriverMayDefineWhatThePtxLacks) {
  EXPECT_TRUE(
      is_self_contained(".extern .func  (.param .b32 func_retval0) vprintf\n(\n"
                        ".extern .shared .align 16 .b8 dynamic[];\n.extern .func free\n"));
  EXPECT_FALSE(is_self_contained(".version 8.8\n.extern .func my_free\n(\n"));
  EXPECT_FALSE(is_self_contained(".version 8.8\n.extern .global .align 4 .u32 count;\n"));
}

}  // namespace
}  // namespace gantry::nvptx_link
