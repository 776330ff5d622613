// gantry-link: runs the device pipeline. Clang starts it under the name of each target's linker.
#include <fmt/core.h>

#include <algorithm>

#include "compiler/driver/link/image.h"
#include "compiler/driver/toolchain.h"

namespace gantry::cc {
namespace {

constexpr const char* kHelp = R"(Usage: gantry-link --offload-arch=ARCH [OPTION]... FILE...
Link device code as LLVM IR, run Gantry's passes on it, and write the device's image.
gantry-cc runs this. To pass it an option, use -Xoffload-linker OPTION.

  --offload-arch=ARCH    host, spirv64, or one chip such as sm_90 or gfx90a.
  --source=KIND          openmp (the default): a whole program; fortran: one file from flang's
                         front end; kernels: CUDA or HIP.
  --level=0|1|2|3|s|z    How much to optimise. The default is 2.
  --runtime=FILE         The device runtime; for --source=fortran, another Fortran library.
  --for-library          Another image may define its variables too, as with a shared library's.
  --export-to=FOLDER     Where to leave the code that a link which names the library may need.
  --import-from=FILE     A shared library that may hold such code. It may be repeated.
  --manifest=FILE        Where to write what run-time compilation needs to know of the kernels.
  --tools=FOLDER         Where to look first for ptxas and the target's linker.
  --no-spill-warnings    Do not warn of kernels that keep many registers in memory.
  -o FILE                The output. IR and assembly go to standard output by default.
  --emit-llvm, --emit-bitcode, --emit-asm
                         Write IR as text, IR as bitcode, or assembly, in place of the image.

  --print-pipeline       List the passes that would run, and stop.
  --print-after=LIST     Print the IR to standard error after these passes, or after `all`.
  --passes=LIST          Run only these passes, and write IR as text.
  -mllvm=OPTION          Pass an option to LLVM, such as -print-after=openmp-opt.
  --help, --version

Every other option goes to the target's linker.
)";

Result<int> link(std::string_view program, const Arguments& arguments) {
  if (std::ranges::count(arguments, "--help") > 0) {
    fmt::print("{}", kHelp);
    return 0;
  }
  if (std::ranges::count(arguments, "--version") > 0) {
    fmt::print("gantry-link {}\n", GANTRY_VERSION);
    return 0;
  }
  GANTRY_ASSIGN(LinkRequest request, parse_link_request(program, arguments));
  if (request.job.source == passes::kFortranFile && request.job.runtime.empty()) {
    const Toolchain toolchain = {.library_dir = own_library_dir()};
    request.job.runtime = toolchain.linker_folder(request.job.vendor) / "fortran.bc";
  }
  if (request.prints_pipeline) {
    GANTRY_ASSIGN(const std::vector<passes::Row> rows, passes::rows_of(request.job));
    for (const passes::Row& row : rows) {
      fmt::print("{}{}{}\n", row.name, row.llvm.empty() ? "" : ": ",
                 fmt::format(fmt::runtime(row.llvm), request.job.level));
    }
    return 0;
  }
  GANTRY_ASSIGN(const passes::Output output, passes::run(request.job));
  return write_image(request, output);
}

}  // namespace
}  // namespace gantry::cc

int main(int argc, char** argv) {
  const std::string program = std::filesystem::path(argv[0]).filename();
  const gantry::Result<int> status = gantry::cc::link(program, {argv + 1, argv + argc});
  if (!status.ok()) {
    fmt::print(stderr, "gantry-link: error: {}\n", status.status().message());
    return 1;
  }
  return *status;
}
