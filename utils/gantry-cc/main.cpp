// gantry-cc, gantry-c++ and gantry-flang: clang or flang, with Gantry's libraries, headers and
// rpath. Clang starts this program again for a link, under the name of its linker wrapper.
#include <fmt/core.h>

#include <cstdio>

#include "compiler/driver/command.h"
#include "compiler/driver/fortran.h"
#include "compiler/driver/fortran_jobs.h"
#include "compiler/driver/link/host_link.h"
#include "compiler/driver/link/link_request.h"
#include "compiler/driver/request.h"
#include "compiler/driver/toolchain.h"
#include "support/system/process.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

constexpr const char* kHelp = R"(Usage: {0} [OPTION]... FILE...
Compile and link OpenMP offload programs with clang and Gantry.

  --offload-arch=LIST    The devices to build for, with commas between them: host (the CPU), an
                         NVIDIA chip such as sm_90, an AMD chip such as gfx90a, spirv64 (any
                         Intel GPU), or native (the default: this machine's GPUs, or the CPU if it
                         has none).
  --gantry-device-runtime=gantry|stock
                         The OpenMP runtime inside GPU kernels: Gantry's (the default), or
                         that of clang {2}.
  --gantry-ptx           Embed PTX for NVIDIA chips, which the driver compiles on first use.
  --gantry-flags=compile|link
                         Print the options that plain clang needs, as a response file.
  --help, --version

Every other option goes to clang; -### shows what it would run.

Environment:
  GANTRY_CLANG           The compiler, by name or path: clang {1}. The first is the default.
  GANTRY_OFFLOAD_ARCH    The default of --offload-arch.
  CUDA_PATH, ROCM_PATH   Where the vendors' toolkits are, if not in their usual places.
)";

constexpr const char* kFortranHelp = R"(Usage: {0} [OPTION]... FILE...
Compile and link OpenMP offload programs with flang {1} and Gantry.

  --offload-arch=LIST    The devices to build for, as for gantry-cc: host, sm_90, gfx90a, spirv64
                         and the like, with commas between them; or native (the default).
  --help, --version

Every other option goes to flang; -### shows what it would run.

Environment:
  GANTRY_FLANG           The compiler, by name or path.
  GANTRY_OFFLOAD_ARCH    The default of --offload-arch.
  CUDA_PATH, ROCM_PATH   Where the vendors' toolkits are, if not in their usual places.
)";

Result<int> compile(const std::string& program, Request request, const Toolchain& toolchain) {
  if (request.native && request.has_input) {
    for (const Target& target : native_targets(toolchain)) {
      request.add_target(target);
    }
  }
  GANTRY_ASSIGN(Command command, build_command(request, toolchain));
  if (request.action == Action::kPrintFlags) {
    for (const std::string& flag : std::span(command.arguments).subspan(1)) {
      fmt::print("{}\n", quote_argument(flag));
    }
    return 0;
  }
  const bool has_jobs = request.language == Language::kFortran && request.has_input;
  if (!has_jobs && (command.failure_notes.empty() || !request.links)) {
    return become(command.arguments);
  }
  GANTRY_ASSIGN(int status, has_jobs ? run_flang(command.arguments, request, toolchain)
                                     : run_program(command.arguments));
  if (status != 0 && request.links) {
    for (const std::string& note : command.failure_notes) {
      fmt::print(stderr, "{}: note: {}\n", program, note);
    }
  }
  return status;
}

Result<int> drive(const std::string& program, const Arguments& arguments) {
  if (program == kLinkerWrapper) {
    // Any other response file is the user's, in the syntax of their linker.
    return run_link(
        read_wrapped_link(arguments.size() == 1 ? with_response_files(arguments) : arguments));
  }
  const char* setting = std::getenv("GANTRY_OFFLOAD_ARCH");
  const std::string_view targets = trim(setting != nullptr ? setting : "");
  GANTRY_ASSIGN(Request request,
                parse_request(program, arguments, targets.empty() ? "native" : targets));
  if (request.action == Action::kHelp) {
    const bool is_fortran = request.language == Language::kFortran;
    fmt::print(fmt::runtime(is_fortran ? kFortranHelp : kHelp), program,
               versions_with(is_fortran ? kFortran : 0U), versions_with(kStockRuntime));
    return 0;
  }
  if (request.action == Action::kVersion) {
    fmt::print("{} {}\n", program, GANTRY_VERSION);
    std::fflush(stdout);
  }
  GANTRY_ASSIGN(Toolchain toolchain, find_toolchain(request));
  if (request.action == Action::kVersion) {
    // Build systems recognise a compiler by this text.
    return become({toolchain.clang, "--version"});
  }
  return compile(program, std::move(request), toolchain);
}

}  // namespace
}  // namespace gantry::cc

int main(int argc, char** argv) {
  std::string program = std::filesystem::path(argv[0]).filename();
  gantry::Result<int> status = gantry::cc::drive(program, {argv + 1, argv + argc});
  if (!status.ok()) {
    fmt::print(stderr, "{}: error: {}\n", program, status.status().message());
    return 1;
  }
  return *status;
}
