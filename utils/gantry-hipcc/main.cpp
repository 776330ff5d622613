// gantry-hipcc: compiles and links HIP and CUDA programs for any of Gantry's devices.
#include <fmt/core.h>

#include "compiler/driver/hip/build.h"
#include "compiler/driver/hip/images.h"
#include "compiler/driver/kernels/front_end.h"
#include "compiler/driver/link/link_request.h"

namespace gantry::cc::hip {
namespace {

constexpr const char* kHelp = R"(Usage: gantry-hipcc [OPTION]... FILE...
Compile and link HIP and CUDA programs with clang and Gantry.

  --offload-arch=LIST    The devices to build for, with commas between them: host (the CPU), an
                         NVIDIA chip such as sm_90, compute_90 for its PTX, an AMD chip such as
                         gfx90a, spirv64 (any Intel GPU), or native (the default: this machine's
                         GPUs, or the CPU if it has none).
  -fgpu-rdc              Let kernels use the functions and variables of other files.
  --genco                Write only the devices' code, as a file for hipModuleLoad.
  -x hip, -x cu          Read the files that follow as HIP, or as CUDA.
  -Xarch_device OPTION, -Xarch_host OPTION
                         Give an option to the devices' passes alone, or to the host's.
  -save-temps            Keep the intermediate files, and say where they are.
  --help, --version

nvcc's common options are understood too. Every other option goes to clang; -### shows what would
run.

Environment:
  GANTRY_OFFLOAD_ARCH    The default of --offload-arch.
  HIP_PLATFORM           amd, nvidia or spirv: whose GPUs are the default otherwise.
  CUDA_PATH, ROCM_PATH   Where the vendors' toolkits are, if not in their usual places.
)";

Status drive(const std::string& program, const Arguments& arguments) {
  GANTRY_ASSIGN(const Options options, parse_options(program, with_response_files(arguments)));
  if (options.goal == Options::Goal::kHelp) {
    fmt::print("{}", kHelp);
    return {};
  }
  GANTRY_ASSIGN(const Toolchain toolchain, find_kernel_toolchain({.cuda_path = options.cuda_path}));
  if (options.goal == Options::Goal::kVersion) {
    // Build systems recognise a compiler by the last two parts.
    fmt::print("gantry-hipcc {}\nHIP version: 6.2.0\n", GANTRY_VERSION);
    std::fflush(stdout);
    return become({toolchain.clang, "--version"});
  }
  return build(options, toolchain);
}

}  // namespace
}  // namespace gantry::cc::hip

int main(int argc, char** argv) {
  const std::string program = std::filesystem::path(argv[0]).filename();
  const gantry::Status status = gantry::cc::hip::drive(program, {argv + 1, argv + argc});
  if (!status.ok() && !gantry::cc::hip::is_tool_failure(status)) {
    fmt::print(stderr, "gantry-hipcc: error: {}\n", status.message());
  }
  return status.ok() ? 0 : 1;
}
