// This goes through LLVM's C interface, whose headers take a fraction of the time to compile.
#include "compiler/passes/ir/compiler.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>

namespace gantry::spirv {
namespace {

using Machine = std::unique_ptr<LLVMOpaqueTargetMachine, void (*)(LLVMTargetMachineRef)>;

Status failure(char* message) {
  Status status = error(GANTRY_ERROR_UNSUPPORTED, "LLVM failed: {}", message);
  LLVMDisposeMessage(message);
  return status;
}

Result<Machine> machine_for(const llvm::Module& module) {
  const char* triple = module.getTargetTriple().str().c_str();
  LLVMTargetRef target = nullptr;
  char* message = nullptr;
  if (LLVMGetTargetFromTriple(triple, &target, &message) != 0) {
    return failure(message);
  }
  return Machine(LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelNone,
                                         LLVMRelocDefault, LLVMCodeModelDefault),
                 LLVMDisposeTargetMachine);
}

Status verify(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream)) {
    return error(GANTRY_ERROR_UNSUPPORTED, "the device code is not valid LLVM IR: {}", faults);
  }
  return {};
}

}  // namespace

void start_llvm(const std::vector<std::string>& further_options) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  std::vector<const char*> options = {
      "spirv-link",
      "--spirv-ext=+SPV_KHR_shader_clock",
      // It would fix a loop's default chunk, which the runtime chooses for each launch.
      "--openmp-opt-disable-folding",
      // SPIR-V has vectors of only a few shapes, and the driver's compiler takes them apart anyway.
      "--disable-vector-combine",
      // The driver's compiler unrolls loops, knowing the hardware.
      "--unroll-runtime=false",
      "--unroll-allow-partial=false",
  };
  for (const std::string& option : further_options) {
    options.push_back(option.c_str());
  }
  LLVMParseCommandLineOptions(options.size(), options.data(), nullptr);
}

Status optimize(llvm::Module& module, const char* passes) {
  GANTRY_TRY(verify(module));
  GANTRY_ASSIGN(Machine machine, machine_for(module));
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, 0);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, 0);
  LLVMPassBuilderOptionsSetSLPVectorization(options, 0);
  LLVMErrorRef fault = LLVMRunPasses(llvm::wrap(&module), passes, machine.get(), options);
  LLVMDisposePassBuilderOptions(options);
  if (fault != nullptr) {
    return error(GANTRY_ERROR_UNSUPPORTED, "LLVM failed: {}", llvm::toString(llvm::unwrap(fault)));
  }
  return {};
}

Result<std::string> generate_spirv(llvm::Module& module) {
  GANTRY_TRY(verify(module));
  GANTRY_ASSIGN(Machine machine, machine_for(module));
  char* message = nullptr;
  LLVMMemoryBufferRef output = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine.get(), llvm::wrap(&module), LLVMObjectFile,
                                          &message, &output) != 0) {
    return failure(message);
  }
  return std::unique_ptr<llvm::MemoryBuffer>(llvm::unwrap(output))->getBuffer().str();
}

}  // namespace gantry::spirv
