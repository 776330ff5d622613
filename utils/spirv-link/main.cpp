// Clang runs this in place of Khronos's spirv-link, which is why it has that name.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "compiler/passes/spirv/link.h"

namespace gantry::spirv {
namespace {

constexpr const char* kHelp = R"(Usage: spirv-link [OPTION]... -o OUTPUT FILE...
Link spirv64 device code, as unoptimised LLVM IR, with Gantry's device runtime into a SPIR-V module.
gantry-cc runs this. To pass it an option, use -Xoffload-linker-spirv64-intel OPTION.

  --emit-llvm    Write the LLVM IR that would become SPIR-V.
  -mllvm=OPTION  Pass an option to LLVM, such as -print-after=openmp-opt.
  --help, --version
)";

Result<Job> parse_job(std::span<const std::string> arguments) {
  Job job;
  std::error_code ignored;
  job.runtime =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("runtime.bc");
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (argument == "-o" && i + 1 < arguments.size()) {
      job.output = arguments[++i];
    } else if (argument.starts_with("-mllvm=")) {
      job.llvm_options.push_back(argument.substr(argument.find('=') + 1));
    } else if (argument == "--emit-llvm") {
      job.emit_llvm = true;
    } else if (argument == "--create-library" || argument == "--allow-partial-linkage") {
      continue;  // clang's, for the other spirv-link
    } else if (argument.starts_with('-')) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "unknown option '{}'; see --help", argument);
    } else {
      job.objects.push_back(argument);
    }
  }
  if (job.objects.empty() || job.output.empty()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "it needs an input and an output; see --help");
  }
  return job;
}

Status drive(const std::vector<std::string>& arguments) {
  if (std::ranges::find(arguments, "--help") != arguments.end()) {
    fmt::print("{}", kHelp);
    return {};
  }
  if (std::ranges::find(arguments, "--version") != arguments.end()) {
    fmt::print("spirv-link (Gantry) {}\n", GANTRY_VERSION);
    return {};
  }
  GANTRY_ASSIGN(Job job, parse_job(arguments));
  return link(job);
}

}  // namespace
}  // namespace gantry::spirv

int main(int argc, char** argv) {
  const gantry::Status status = gantry::spirv::drive({argv + 1, argv + argc});
  if (!status.ok()) {
    fmt::print(stderr, "spirv-link: error: {}\n", status.message());
    return 1;
  }
  return 0;
}
