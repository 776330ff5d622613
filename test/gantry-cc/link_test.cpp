#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "compiler/driver/link/image.h"

namespace gantry::cc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class LinkRequestTest : public testing::Test {
 protected:
  LinkRequestTest() { std::ofstream(input_).flush(); }
  ~LinkRequestTest() override { std::remove(input_.c_str()); }

  LinkRequest parse(std::string_view program, Arguments arguments) {
    arguments.insert(arguments.end(), {"-o", "a b", input_});
    Result<LinkRequest> request = parse_link_request(program, arguments);
    EXPECT_TRUE(request.ok()) << request.status().message();
    return request.ok() ? *request : LinkRequest();
  }

  const std::string input_ = testing::TempDir() + "device-code-" + std::to_string(getpid());
};

TEST_F(LinkRequestTest, ClangsOptionsForCompilingStayWithUs) {
  const LinkRequest request = parse(
      "clang-nvlink-wrapper", {"-arch", "sm_90", "--cuda-path=/my cuda", "-plugin", "gold.so",
                               "-plugin-opt=O1", "--plugin-opt=-mattr=+ptx88", "-lompdevice"});
  EXPECT_EQ(request.job.vendor, Vendor::kNvidia);
  EXPECT_EQ(request.job.chip, "sm_90");
  EXPECT_EQ(request.job.codegen_level, 1);
  EXPECT_THAT(request.job.llvm_options, ElementsAre("-mattr=+ptx88"));
  EXPECT_THAT(request.tool_folders, ElementsAre("/my cuda/bin"));
  EXPECT_THAT(request.for_linker, ElementsAre("--cuda-path=/my cuda", input_));
  EXPECT_FALSE(request.has_linker_options);
}

TEST_F(LinkRequestTest, AnyOtherOptionCallsForNvlink) {
  for (const char* option : {"-g", "--relocatable", "--suppress-stack-size-warning", "-labsent"}) {
    EXPECT_TRUE(parse("clang-nvlink-wrapper", {option}).has_linker_options) << option;
  }
}

TEST_F(LinkRequestTest, TheCpusLinkerGetsItsOptionsInOrder) {
  EXPECT_THAT(parse("ld", {"-m", "elf_x86_64", "--level=3", "-lm", "-shared"}).for_linker,
              ElementsAre("-m", "elf_x86_64", "-lm", "-shared", input_));
}

TEST_F(LinkRequestTest, FeaturesOfAChipGoToTheBackEnd) {
  const passes::Job job = parse("gantry-link", {"--offload-arch=gfx90a:xnack+:sramecc-"}).job;
  EXPECT_EQ(job.chip, "gfx90a");
  EXPECT_THAT(job.llvm_options, ElementsAre("-mattr=+xnack", "-mattr=-sramecc"));
}

TEST_F(LinkRequestTest, ResponseFilesAreRead) {
  std::ofstream(input_) << R"("--runtime=a \"b\\" "-shared")";
  const LinkRequest request = parse("ld.lld", {"@" + input_});
  EXPECT_EQ(request.job.runtime, R"(a "b\)");
  EXPECT_THAT(request.for_linker, ElementsAre("-shared", input_));
}

TEST(LinkRequest, RefusalsNameTheCause) {
  auto refusal = [](std::string_view program, const Arguments& arguments) {
    return std::string(parse_link_request(program, arguments).status().message());
  };
  EXPECT_THAT(refusal("gantry-link", {"a.ll"}), HasSubstr("--offload-arch"));
  EXPECT_THAT(refusal("spirv-link", {"-o", "a"}), HasSubstr("no input"));
  EXPECT_THAT(refusal("spirv-link", {"a.ll"}), HasSubstr("name the output"));
  EXPECT_THAT(refusal("spirv-link", {"--what"}), HasSubstr("unknown option '--what'"));
  EXPECT_THAT(refusal("ld", {"--level=4"}), HasSubstr("--level takes"));
  EXPECT_THAT(refusal("ld", {"--source=c"}), HasSubstr("--source takes"));
  EXPECT_THAT(refusal("ld", {"--offload-arch=gfx90a:"}), HasSubstr("must end in + or -"));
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
}  // namespace gantry::cc
