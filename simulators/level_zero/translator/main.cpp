// The driver's compiler: reads the bitcode that llvm-spirv made of a module, and writes an x86-64
// object file. It is a program of its own so that no user's process loads LLVM.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

#include "simulators/level_zero/translator/lowering.h"

namespace gantry::sim::ze {
namespace {

// Modules arrive optimised, and most run for less time than they take to compile.
Result<std::unique_ptr<llvm::TargetMachine>> quickest_code_generator() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  llvm::Triple triple("x86_64-unknown-linux-gnu");
  std::string reason;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, reason);
  if (target == nullptr) {
    return Status(GANTRY_ERROR_UNAVAILABLE, reason);
  }
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, "x86-64", "", {}, llvm::Reloc::PIC_, {}, llvm::CodeGenOptLevel::None));
}

void use_cpu_conventions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    function.setCallingConv(llvm::CallingConv::C);
    function.setDoesNotThrow();
    if (!function.isDeclaration()) {
      // A module's own `memcpy` or `fma` must not capture the calls that code generation adds.
      function.setName("spirv." + function.getName());
      function.setLinkage(llvm::Function::InternalLinkage);
      function.setComdat(nullptr);
      function.setSection("");
    }
    for (llvm::BasicBlock& block : function) {
      for (llvm::Instruction& instruction : block) {
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
          call->setCallingConv(llvm::CallingConv::C);
        }
      }
    }
  }
}

Status verify(const llvm::Module& module) {
  std::string complaints;
  llvm::raw_string_ostream stream(complaints);
  return llvm::verifyModule(module, &stream) ? Status(GANTRY_ERROR_INVALID_IMAGE, complaints)
                                             : Status();
}

Status lower(llvm::Module& module) {
  llvm::StripDebugInfo(module);
  GANTRY_TRY(verify(module).within("the module is malformed"));
  GANTRY_TRY(check_module(module));
  guard_instructions(module);
  lower_builtins(module);
  describe_module(module);
  use_cpu_conventions(module);
  return verify(module).within("the simulator mistranslated the module");
}

Status translate_standard_input() {
  auto input = llvm::MemoryBuffer::getSTDIN();
  if (!input) {
    return Status(GANTRY_ERROR_FAILED, input.getError().message());
  }
  llvm::LLVMContext context;
  auto module = llvm::parseBitcodeFile(**input, context);
  if (!module) {
    return Status(GANTRY_ERROR_INVALID_IMAGE, llvm::toString(module.takeError()));
  }
  GANTRY_ASSIGN(auto generator, quickest_code_generator());
  (*module)->setTargetTriple(generator->getTargetTriple());
  (*module)->setDataLayout(generator->createDataLayout());
  GANTRY_TRY(lower(**module));

  llvm::buffer_ostream output(llvm::outs());
  llvm::legacy::PassManager passes;
  if (generator->addPassesToEmitFile(passes, output, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    return Status(GANTRY_ERROR_UNAVAILABLE, "this LLVM cannot write object files");
  }
  passes.run(**module);
  return {};
}

}  // namespace
}  // namespace gantry::sim::ze

int main(int argc, char** argv) {
  if (argc > 1) {
    llvm::StringRef option = argv[1];
    llvm::outs() << (option == "--version"
                         ? "Gantry " GANTRY_VERSION "\n"
                         : "Usage: translator < BITCODE > OBJECT\n"
                           "Part of the Level Zero simulator, which runs it by itself.\n");
    return option == "--version" || option == "--help" ? 0 : 2;
  }
  gantry::Status status = gantry::sim::ze::translate_standard_input();
  if (!status.ok()) {
    llvm::errs() << "error: " << status.message() << "\n";
  }
  return status.ok() ? 0 : 1;
}
