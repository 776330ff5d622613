// `flang -fc1 -plugin gantry-host`: compiles a source file to the host's bitcode. Beside that it
// leaves the devices' part, so that flang's front end runs once, with the host's kinds and modules.
#include <flang/Frontend/FrontendPluginRegistry.h>
#include <flang/Lower/Bridge.h>
#include <flang/Optimizer/Support/Utils.h>
#include <flang/Parser/parsing.h>
#include <flang/Support/Flags.h>
#include <flang/Tools/CrossToolHelpers.h>
#include <mlir/Bytecode/BytecodeWriter.h>

#include "compiler/flang/actions/code_generation.h"
#include "compiler/flang/actions/directives.h"
#include "compiler/flang/device/constructs.h"
#include "compiler/flang/device/symbols.h"
#include "compiler/flang/host/data_constructs.h"
#include "compiler/flang/host/declared_variables.h"
#include "compiler/flang/host/device_part.h"
#include "compiler/flang/host/preparation.h"
#include "compiler/flang/host/regions.h"
#include "compiler/flang/host/steps.h"

namespace gantry::flang {
namespace {

namespace frontend = Fortran::frontend;

// Or flang's translation would make entries of its own.
void forget_offloading(ModuleOp module) {
  for (Operation& symbol : *module.getBody()) {
    symbol.removeAttr("omp.declare_target");
  }
}

// Flang's own action then optimises and writes what this has made.
class HostCompilation : public frontend::CodeGenAction {
 public:
  HostCompilation() : CodeGenAction(frontend::BackendActionTy::Backend_EmitBC) {}

 private:
  bool beginSourceFileAction() override {
    CompilerInstance& compiler = getInstance();
    if (!runPrescan() || !runParse(false)) {
      return false;
    }
    separate_steps(program());
    if (!runSemanticChecks() || !generateRtTypeTables()) {
      return false;
    }
    mend_directives(program(), compiler.getSemanticsContext());
    if (compiler.getSemanticsContext().AnyFatalError() && reportFatalSemanticErrors()) {
      return false;
    }
    lower();
    const auto mapping = compiler.getInvocation().getCodeGenOpts().getDoConcurrentMapping();
    if (has_failed() || failed(prepare_constructs(*mlirModule, mapping))) {
      return false;
    }
    mark_declared_variables(*mlirModule);
    lower_target_regions(*mlirModule);
    lower_data_constructs(*mlirModule);
    return !has_failed() && save_device_part() && generate_code();
  }

  Fortran::parser::Program& program() const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the parse has succeeded.
    return *getInstance().getParsing().parseTree();
  }

  bool has_failed() const { return getInstance().getDiagnostics().hasErrorOccurred(); }

  void lower() {
    CompilerInstance& compiler = getInstance();
    auto& invocation = compiler.getInvocation();
    auto& semantics = compiler.getSemanticsContext();
    mlirCtx = make_context();
    const std::vector<fir::KindTy> kinds = fir::fromDefaultKinds(semantics.defaultKinds());
    fir::KindMapping kind_map(mlirCtx.get(), kinds);
    auto bridge = Fortran::lower::LoweringBridge::create(
        *mlirCtx, semantics, semantics.defaultKinds(), semantics.intrinsics(),
        semantics.targetCharacteristics(), compiler.getParsing().allCooked(),
        invocation.getTargetOpts().triple, kind_map, invocation.getLoweringOpts(),
        invocation.getFrontendOpts().envDefaults, invocation.getFrontendOpts().features,
        compiler.getTargetMachine(), invocation.getTargetOpts(), invocation.getCodeGenOpts());
    report_to_compiler(*mlirCtx, compiler);
    ModuleOp module = bridge.getModule();
    setOffloadModuleInterfaceAttributes(module, invocation.getLangOpts());
    setOpenMPVersionAttribute(module, invocation.getLangOpts().OpenMPVersion);
    if (invocation.getLangOpts().FastRealMod) {
      module->setAttr("fir.fast_real_mod", mlir::BoolAttr::get(mlirCtx.get(), true));
    }
    // This allows `private` and `firstprivate` on `target`. Had it been set for the semantic
    // checks, they would have made strings firstprivate.
    enableDelayedPrivatizationStaging = true;
    bridge.lower(program(), semantics);
    mlirModule = bridge.getModuleAndRelease();
  }

  bool save_device_part() {
    const mlir::OwningOpRef<ModuleOp> part = device_part_of(*mlirModule);
    forget_offloading(*part);
    const std::unique_ptr<llvm::raw_pwrite_stream> file = open_beside_output();
    return !has_failed() && succeeded(mlir::writeBytecodeToFile(*part, *file));
  }

  std::unique_ptr<llvm::raw_pwrite_stream> open_beside_output() const {
    std::error_code failure;
    const std::string path = getInstance().getFrontendOpts().outputFile + ".mlir";
    auto file = std::make_unique<llvm::raw_fd_ostream>(path, failure);
    if (failure) {
      mlirModule.get().emitError("cannot write ") << path << ": " << failure.message();
    }
    return file;
  }

  bool generate_code() {
    forget_offloading(*mlirModule);
    if (failed(lower_to_llvm_dialect(*mlirModule, getInstance(), false))) {
      return false;
    }
    lower_constructs(*mlirModule, Runtime::kLibomp, true);
    const SharedSymbols symbols(*mlirModule);
    llvmCtx = std::make_unique<llvm::LLVMContext>();
    llvmModule = translate(*mlirModule, getInstance(), *llvmCtx);
    if (llvmModule != nullptr) {
      symbols.finish_for_host(*llvmModule);
    }
    return llvmModule != nullptr && !has_failed();
  }
};

// A plugin's action cannot itself be one that generates code.
class HostAction : public frontend::PluginParseTreeAction {
  bool beginSourceFileAction() override {
    return compilation_.beginSourceFile(getInstance(), getCurrentInput());
  }

  void executeAction() override {
    llvm::consumeError(compilation_.execute());
    compilation_.endSourceFile();
  }

  HostCompilation compilation_;
};

const frontend::FrontendPluginRegistry::Add<HostAction> kHostAction("gantry-host", "");

}  // namespace
}  // namespace gantry::flang
