// `flang -fc1 -plugin gantry-device`: compiles what the host's action has left to one device's
// bitcode, which has not been through LLVM's optimiser.
#include <flang/Frontend/FrontendPluginRegistry.h>
#include <flang/Optimizer/Dialect/Support/FIRContext.h>
#include <flang/Optimizer/Support/DataLayout.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

#include "compiler/flang/actions/code_generation.h"
#include "compiler/flang/device/adaptation.h"
#include "compiler/flang/device/constructs.h"
#include "compiler/flang/device/refusals.h"
#include "compiler/flang/device/symbols.h"
#include "compiler/marks/fortran.h"

namespace gantry::flang {
namespace {

namespace frontend = Fortran::frontend;

// Flang cannot pass a complex number by value for NVIDIA. For this target it passes the two parts,
// and does nothing else that is particular to it.
constexpr const char* kPlainConvention = "powerpc64-unknown-linux";

class DeviceAction : public frontend::PluginParseTreeAction {
  bool beginSourceFileAction() override {
    context_ = make_context();
    report_to_compiler(*context_, getInstance());
    module_ = mlir::parseSourceFile<ModuleOp>(getCurrentFile(), context_.get());
    return static_cast<bool>(module_);
  }

  void executeAction() override {
    CompilerInstance& compiler = getInstance();
    const llvm::TargetMachine& machine = compiler.getTargetMachine();
    const llvm::Triple& triple = machine.getTargetTriple();
    const bool is_gpu = triple.isGPU();
    const Runtime runtime = is_gpu ? Runtime::kGpu : Runtime::kLibomp;
    Refusals refusals(runtime);
    refusals.mark_operations(*module_);
    if (is_gpu) {
      retarget(machine);
      adapt_for_gpu(*module_, compiler.getInvocation().getTargetOpts());
    }
    if (failed(lower_to_llvm_dialect(*module_, compiler, is_gpu))) {
      return;
    }
    fir::setTargetTriple(*module_, triple.str());
    lower_constructs(*module_, runtime, false);
    refusals.mark_symbols(*module_);

    const SharedSymbols symbols(*module_);
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> result = translate(*module_, compiler, context);
    if (result == nullptr) {
      return;
    }
    symbols.finish_for_device(*result, is_gpu);
    for (const auto& [name, error] : refusals.errors) {
      if (llvm::Function* function = result->getFunction(name)) {
        function->addFnAttr(marks::kIfUndefined, error);
      } else if (llvm::GlobalVariable* variable = result->getNamedGlobal(name)) {
        variable->addAttribute(marks::kIfUndefined, error);
      }
    }
    if (llvm::verifyModule(*result, &llvm::errs())) {
      module_->emitError("Gantry has made invalid code of this file; please report that");
    } else if (const auto file = compiler.createDefaultOutputFile(true, getCurrentFile(), "bc")) {
      llvm::WriteBitcodeToFile(*result, *file);
    }
  }

  void retarget(const llvm::TargetMachine& machine) {
    const llvm::Triple& triple = machine.getTargetTriple();
    for (const char* hosts : {"fir.target_cpu", "fir.tune_cpu", "fir.target_features"}) {
      module_.get()->removeAttr(hosts);
    }
    fir::setTargetTriple(*module_, triple.isAMDGCN() ? triple.str() : kPlainConvention);
    fir::setTargetCPU(*module_, machine.getTargetCPU());
    fir::setTargetFeatures(*module_, machine.getTargetFeatureString());
    fir::support::setMLIRDataLayout(*module_, machine.createDataLayout());
  }

  std::unique_ptr<mlir::MLIRContext> context_;
  mlir::OwningOpRef<ModuleOp> module_;
};

const frontend::FrontendPluginRegistry::Add<DeviceAction> kDeviceAction("gantry-device", "");

}  // namespace
}  // namespace gantry::flang
