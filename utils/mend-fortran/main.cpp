// mend-fortran: the step between flang's front end and its optimiser, for GPUs.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/passes/fortran/kernels.h"
#include "compiler/passes/fortran/maths.h"
#include "support/status.h"

namespace gantry::fortran {
namespace {

constexpr const char* kHelp = R"(Usage: mend-fortran FILE
Mend, in place, the unoptimised LLVM IR that flang 22 has made for a GPU. gantry-flang runs this.

  --help, --version
)";

Status mend(const std::string& path) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic fault;
  const std::unique_ptr<llvm::Module> module = parseIRFile(path, fault, context);
  if (module == nullptr) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "cannot read {} as the IR of LLVM 22: {}", path,
                 fault.getMessage().str());
  }
  mend_kernels(*module);
  use_vendors_maths(*module);

  std::string faults;
  if (llvm::raw_string_ostream stream(faults); verifyModule(*module, &stream)) {
    return error(GANTRY_ERROR_FAILED, "it made invalid IR: {}", faults);
  }
  llvm::Error written = llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
    WriteBitcodeToFile(*module, stream);
    return llvm::Error::success();
  });
  return written ? Status(GANTRY_ERROR_FAILED, toString(std::move(written))) : Status();
}

Status drive(const std::vector<std::string>& arguments) {
  if (arguments.size() != 1) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "it takes one file; see --help"};
  }
  if (arguments[0] == "--help" || arguments[0] == "--version") {
    fmt::print("{}",
               arguments[0] == "--help" ? kHelp : "mend-fortran (Gantry) " GANTRY_VERSION "\n");
    return {};
  }
  return mend(arguments[0]);
}

}  // namespace
}  // namespace gantry::fortran

int main(int argc, char** argv) {
  const gantry::Status status = gantry::fortran::drive({argv + 1, argv + argc});
  if (!status.ok()) {
    fmt::print(stderr, "mend-fortran: error: {}\n", status.message());
    return 1;
  }
  return 0;
}
