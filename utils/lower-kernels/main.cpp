// lower-kernels: the step of run-time compilation between clang's front end and its back end.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/client/compilation.h"
#include "compiler/passes/kernels/cpu.h"
#include "compiler/passes/kernels/large_parameters.h"
#include "compiler/passes/kernels/nvptx_printf.h"
#include "compiler/passes/kernels/spirv.h"
#include "support/system/atomic_file.h"

namespace gantry::lower {
namespace {

constexpr const char* kHelp = R"(Usage: lower-kernels gpu|spirv|cpu INPUT OUTPUT MANIFEST [RUNTIME]
Prepare the unoptimised LLVM IR of CUDA or HIP kernels for the last step of run-time compilation.
gantry-rtc runs this.

  gpu      The IR stays for the NVIDIA or AMD GPU that it was made for.
  spirv    IR for an NVIDIA GPU becomes input for spirv-link.
  cpu      IR for an NVIDIA GPU becomes IR for this machine.
  RUNTIME  The archive of NVIDIA's device runtime, whose printf then replaces the driver's.
  --help, --version
)";

// What every driver takes. Intel's take 2 KiB, and NVIDIA's recent ones 32.
constexpr uint64_t kMostSpirvArgumentBytes = kKiB;
constexpr uint64_t kMostGpuArgumentBytes = 4 * kKiB;

Status lower_for(std::string_view target, llvm::Module& module, compiler::Manifest& manifest) {
  if (target == "cpu") {
    return lower_for_cpu(module);
  }
  if (target == "spirv") {
    GANTRY_TRY(lower_for_spirv(module));
    pass_large_parameters_in_memory(module, kMostSpirvArgumentBytes, manifest);
  } else if (target == "gpu") {
    pass_large_parameters_in_memory(module, kMostGpuArgumentBytes, manifest);
  } else {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "unknown target '{}'", target);
  }
  return {};
}

Status drive(const std::vector<std::string>& arguments) {
  if (llvm::is_contained(arguments, "--help")) {
    fmt::print("{}", kHelp);
    return {};
  }
  if (llvm::is_contained(arguments, "--version")) {
    fmt::print("lower-kernels (Gantry) {}\n", GANTRY_VERSION);
    return {};
  }
  if (arguments.size() != 4 && arguments.size() != 5) {
    return {GANTRY_ERROR_INVALID_ARGUMENT,
            "lower-kernels takes four or five arguments; see --help"};
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic fault;
  const std::unique_ptr<llvm::Module> module = parseIRFile(arguments[1], fault, context);
  if (module == nullptr) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "cannot read {} as the IR of LLVM 22: {}",
                 arguments[1], fault.getMessage().str());
  }
  compiler::Manifest manifest = choose_exports(*module);
  GANTRY_TRY(lower_for(arguments[0], *module, manifest));
  if (arguments.size() == 5) {
    GANTRY_TRY(link_nvptx_printf(*module, arguments[4]));
  }

  std::string text;
  llvm::raw_string_ostream stream(text);
  if (verifyModule(*module, &stream)) {
    return error(GANTRY_ERROR_FAILED, "lower-kernels made invalid IR: {}", text);
  }
  WriteBitcodeToFile(*module, stream);
  GANTRY_TRY(save_file(arguments[2], text));
  return save_file(arguments[3], compiler::encode(manifest));
}

}  // namespace
}  // namespace gantry::lower

int main(int argc, char** argv) {
  const gantry::Status status = gantry::lower::drive({argv + 1, argv + argc});
  if (!status.ok()) {
    fmt::print(stderr, "error: {}\n", status.message());
    return 1;
  }
  return 0;
}
