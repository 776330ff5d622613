// What clang, flang and opt load: it puts the passes at the end of their optimiser.
#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/host/defer_waits.h"

namespace gantry::host {
namespace {

using namespace llvm;

struct DeferWaits : PassInfoMixin<DeferWaits> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) {
    auto& functions = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    auto libraries = [&](Function& function) -> const TargetLibraryInfo& {
      return functions.getResult<TargetLibraryAnalysis>(function);
    };
    return defer_waits(module, libraries) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

// Clang registers a file's HIP kernels after its variables' constructors, which may launch them.
struct RegisterKernelsFirst : PassInfoMixin<RegisterKernelsFirst> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    constexpr int kFirstOfPrograms = 101;
    Function* registration = module.getFunction("__hip_module_ctor");
    if (registration == nullptr) {
      return PreservedAnalyses::all();
    }
    Function* nothing =
        Function::Create(registration->getFunctionType(), GlobalValue::InternalLinkage, "", module);
    ReturnInst::Create(module.getContext(), BasicBlock::Create(module.getContext(), "", nothing));
    registration->replaceAllUsesWith(nothing);
    appendToGlobalCtors(module, registration, kFirstOfPrograms);
    return PreservedAnalyses::none();
  }
};

void register_passes(PassBuilder& builder) {
  // Without optimisation, a debugger should stop at the construct that has faulted.
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level, auto... /*phase*/) {
        passes.addPass(RegisterKernelsFirst());
        if (level != OptimizationLevel::O0) {
          passes.addPass(DeferWaits());
        }
      });
  builder.registerPipelineParsingCallback(
      [](StringRef name, ModulePassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name == "defer-waits") {
          passes.addPass(DeferWaits());
        }
        return name == "defer-waits";
      });
}

}  // namespace
}  // namespace gantry::host

// NOLINTNEXTLINE(readability-identifier-naming): the name is LLVM's.
extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gantry", "1", gantry::host::register_passes};
}
