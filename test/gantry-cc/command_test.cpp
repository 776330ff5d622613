#include "compiler/driver/command.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "support/system/process.h"

namespace gantry::cc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

MATCHER_P(HasRun, run, "") {
  return !std::ranges::search(arg, run).empty();
}

class CommandTest : public testing::Test {
 protected:
  Result<Command> build(const Arguments& arguments) {
    GANTRY_ASSIGN(Request request, parse_request(program_, arguments));
    return build_command(request, toolchain_);
  }

  Arguments command(const Arguments& arguments) {
    Result<Command> result = build(arguments);
    EXPECT_TRUE(result.ok()) << result.status().message();
    return result.ok() ? result->arguments : Arguments{};
  }

  std::string refusal(const Arguments& arguments) {
    return std::string(build(arguments).status().message());
  }

  std::string program_ = "gantry-cc";
  Toolchain toolchain_{"/bin/clang", 22, "/my prefix/lib", "/cuda", "/rocm/bitcode"};
};

TEST_F(CommandTest, FatBinaryNamesEveryTripleWithItsOwnChips) {
  Arguments result = command({"--offload-arch=host,gfx90a", "--offload-arch=sm_90,gfx90a", "a.c"});
  const std::string host = GANTRY_HOST_TRIPLE;
  EXPECT_THAT(result,
              HasRun(Arguments{"-fopenmp-targets=nvptx64-nvidia-cuda,amdgcn-amd-amdhsa," + host,
                               "-Xopenmp-target=amdgcn-amd-amdhsa", "--offload-arch=gfx90a",
                               "-Xopenmp-target=nvptx64-nvidia-cuda", "--offload-arch=sm_90",
                               "-foffload-lto"}));
}

TEST_F(CommandTest, ArchitecturesMayBeSpeltAsCMakeDoes) {
  EXPECT_EQ(command({"--offload-arch=SM_90; gfx90a", "a.c"}),
            command({"--offload-arch=sm_90,gfx90a", "a.c"}));
}

TEST_F(CommandTest, OtherArgumentsPassThroughInOrder) {
  Arguments own = {"-DX=$(a b);'", "-o", "--offload-arch=odd", "-Xlinker", "--version", "a.c"};
  Arguments given = own;
  given.insert(given.begin() + 1, "--offload-arch=host");
  EXPECT_THAT(command(given), HasRun(own));
}

TEST_F(CommandTest, LinkFindsOurLibraryAtRunTime) {
  Arguments result = command({"a.o"});
  EXPECT_THAT(result, HasRun(Arguments{"-Xlinker", "-rpath", "-Xlinker", "/my prefix/lib"}));
  EXPECT_THAT(result, HasRun(Arguments{"a.o", "-lomptarget"}));
}

TEST_F(CommandTest, LinkOfObjectsServesEveryVendor) {
  Arguments result = command({"a.o"});
  EXPECT_THAT(result, Contains("--offload-link"));
  EXPECT_THAT(result, Contains("-B/my prefix/lib/gantry/link"));
}

TEST_F(CommandTest, OnlyALinkByGantryLinkNeedsIt) {
  toolchain_.has_gantry_link = false;
  EXPECT_THAT(refusal({"--offload-arch=host", "a.c"}), HasSubstr("install llvm-22-dev"));
  EXPECT_THAT(refusal({"--offload-arch=host", "-c", "a.c"}), IsEmpty());
  toolchain_.clang_version = 19;
  EXPECT_THAT(refusal({"--offload-arch=host", "a.c"}), HasSubstr("install llvm-22-dev"));
  EXPECT_THAT(refusal({"--gantry-device-runtime=stock", "--offload-arch=host", "a.c"}), IsEmpty());
}

TEST_F(CommandTest, OnlyTheStockRuntimeKeepsClang19sOwnLink) {
  toolchain_.clang_version = 19;
  toolchain_.llvm_tools = "/llvm-19/bin";
  const Arguments ours = command({"--offload-arch=sm_90", "a.c"});
  EXPECT_THAT(ours, Contains("-B/my prefix/lib/gantry/link"));
  EXPECT_THAT(ours, Not(Contains(HasSubstr("llvm-19"))));
  const Arguments stock = command({"--gantry-device-runtime=stock", "--offload-arch=sm_90", "a.c"});
  EXPECT_THAT(stock, Not(Contains(HasSubstr("gantry/link"))));
  EXPECT_THAT(stock, Not(Contains("-Xclang=-disable-llvm-passes")));
  EXPECT_THAT(stock, Contains("-lomptarget.devicertl"));
}

TEST_F(CommandTest, PluginIsLoadedForCAndCxx) {
  toolchain_.clang_version = 19;
  const char* plugin = "-fplugin=/my prefix/lib/gantry/clang-19/plugin.so";
  EXPECT_THAT(command({"-c", "a.c"}), Contains(plugin));
  EXPECT_THAT(command({"--gantry-device-runtime=stock", "-c", "a.c"}), Contains(plugin));
  EXPECT_THAT(*configuration_file(kCompilers[0]), HasSubstr("clang-22/plugin.so"));
  program_ = "gantry-flang";
  toolchain_.clang_version = 22;
  EXPECT_THAT(command({"-c", "a.f90"}), Not(Contains(HasSubstr("-fplugin"))));
}

TEST_F(CommandTest, HostPassesAreLoadedForEveryLanguage) {
  const char* passes = "-fpass-plugin=/my prefix/lib/gantry/clang-22/host-passes.so";
  EXPECT_THAT(command({"-c", "a.c"}), Contains(passes));
  EXPECT_THAT(*configuration_file(kCompilers[0]), HasSubstr("clang-22/host-passes.so"));
  program_ = "gantry-flang";
  EXPECT_THAT(command({"-c", "a.f90"}), Contains(passes));
}

TEST_F(CommandTest, OnlyFortranDoesWithoutThePlugin) {
  toolchain_.has_plugin = false;
  EXPECT_THAT(refusal({"-c", "a.c"}), HasSubstr("install libclang-22-dev"));
  program_ = "gantry-flang";
  EXPECT_THAT(refusal({"-c", "a.f90"}), IsEmpty());
}

TEST_F(CommandTest, NothingIsLinkedWhenClangWouldNotLink) {
  for (const Arguments& arguments : {Arguments{"-c", "a.c"}, {"-E", "a.c"}, {"-v"}, {}}) {
    EXPECT_THAT(command(arguments), Not(Contains("-lomptarget")));
    EXPECT_THAT(command(arguments), Not(Contains("-Xlinker")));
  }
}

TEST_F(CommandTest, ProgramNameChoosesTheLanguage) {
  EXPECT_THAT(command({"a.o"}), Not(Contains("--driver-mode=g++")));
  program_ = "gantry-c++";
  EXPECT_THAT(command({"a.o"}), Contains("--driver-mode=g++"));
}

TEST_F(CommandTest, UserWhoNamesTriplesKeepsTheirTargetOptions) {
  Arguments given = {"--offload-arch=sm_80", "-fopenmp-targets=nvptx64", "a.c"};
  EXPECT_THAT(command(given), HasRun(given));
}

TEST_F(CommandTest, DeviceCodeIsOptimisedOnlyByOurLinkStep) {
  const Arguments result = command({"--offload-arch=gfx90a,spirv64,sm_90,host", "-c", "a.c"});
  for (Vendor vendor : kVendors) {
    EXPECT_THAT(result, HasRun(Arguments{"-Xopenmp-target=" + triple_of(vendor),
                                         "-Xclang=-disable-llvm-passes"}));
  }
}

TEST_F(CommandTest, SpirvSaysWhatItLacks) {
  toolchain_.clang_version = 19;
  EXPECT_THAT(refusal({"--offload-arch=spirv64", "-c", "a.c"}), HasSubstr("needs clang 22"));
}

TEST_F(CommandTest, Clang19LinksAtO2AtLeast) {
  toolchain_.clang_version = 19;
  const char* stock = "--gantry-device-runtime=stock";
  const auto is_raised = Contains("-Wl,--opt-level=O2");
  EXPECT_THAT(command({stock, "-O3", "-O0", "a.o"}), is_raised);
  EXPECT_THAT(command({stock, "-O0", "-O3", "a.o"}), Not(is_raised));
  EXPECT_THAT(command({stock, "-O0", "--offload-arch=sm_90", "a.c"}), Not(is_raised));
}

TEST_F(CommandTest, RuntimeIsInlinedIntoUnoptimizedKernels) {
  EXPECT_THAT(command({"-O0", "a.o"}), Contains("--gantry-level=2"));
  EXPECT_THAT(command({"-O3", "a.o"}), Contains("--gantry-level=3"));
}

TEST_F(CommandTest, DeviceRuntimeCanBeChosenWithClang19) {
  toolchain_.clang_version = 19;
  const char* ours = "-L/my prefix/lib/gantry/clang-19";
  EXPECT_THAT(command({"a.o"}), Contains(ours));
  EXPECT_THAT(command({"--gantry-device-runtime=stock", "a.o"}), Not(Contains(ours)));
}

TEST_F(CommandTest, MissingMathsLibraryIsANoteForAFailedLink) {
  Arguments given = {"--offload-arch=gfx90a", "a.c"};
  EXPECT_THAT(build(given)->failure_notes, IsEmpty());
  toolchain_.amd_math.reset();
  EXPECT_THAT(build(given)->failure_notes, ElementsAre(HasSubstr("install rocm-device-libs")));
  EXPECT_THAT(command(given), Contains("-nogpulib"));
  given.emplace_back("--rocm-path=/theirs");
  EXPECT_THAT(command(given), Not(Contains("-nogpulib")));
}

TEST_F(CommandTest, PtxNeedsNoToolkit) {
  toolchain_.cuda.reset();
  EXPECT_THAT(refusal({"--offload-arch=sm_90", "a.c"}), HasSubstr("CUDA toolkit"));
  EXPECT_THAT(command({"--offload-arch=sm_90", "--gantry-ptx", "a.c"}), Contains("--emit-asm"));
}

TEST_F(CommandTest, RefusalsNameTheCause) {
  EXPECT_THAT(refusal({"--offload-arch=sm_90,vega"}), HasSubstr("unknown architecture 'vega'"));
  EXPECT_THAT(refusal({"--offload-arch=host,"}), HasSubstr("unknown architecture ''"));
  EXPECT_THAT(refusal({"--gantry-device-runtime=x"}), HasSubstr("gantry|stock"));
  EXPECT_THAT(refusal({"--gantry-device-runtime=stock", "--offload-arch=sm_90"}),
              HasSubstr("GANTRY_CLANG=clang-19"));
  toolchain_.clang_version = 19;
  EXPECT_THAT(refusal({"--gantry-ptx"}), HasSubstr("needs clang 22"));
  toolchain_.clang_version = 14;
  EXPECT_THAT(refusal({}), HasSubstr("is version 14"));
}

TEST(ProcessTest, ArgumentsStayText) {
  std::string echo = find_program("echo").value_or("");
  EXPECT_EQ(*output_of({echo, "$HOME; `id` *"}), "$HOME; `id` *\n");
}

TEST(ProcessTest, FailuresAreReported) {
  EXPECT_EQ(*run_program({find_program("false").value_or("")}), 1);
  EXPECT_THAT(std::string(run_program({"/no/such/tool"}).status().message()),
              HasSubstr("/no/such/tool"));
}

}  // namespace
}  // namespace gantry::cc
