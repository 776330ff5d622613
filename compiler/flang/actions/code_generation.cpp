#include "compiler/flang/actions/code_generation.h"

#include <flang/Optimizer/OpenACC/Support/RegisterOpenACCExtensions.h>
#include <flang/Optimizer/OpenMP/Support/RegisterOpenMPExtensions.h>
#include <flang/Optimizer/Passes/Pipelines.h>
#include <flang/Optimizer/Support/InitFIR.h>
#include <mlir/Target/LLVMIR/Export.h>

#include "compiler/flang/device/complex_atomics.h"
#include "compiler/flang/device/type_tables.h"

namespace gantry::flang {
namespace {

struct OwnTypeTables : mlir::PassWrapper<OwnTypeTables, mlir::OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OwnTypeTables)

  void runOnOperation() override { use_own_type_tables(getOperation()); }
};

// What flang cannot lower, it reports with the place in its own source.
std::string for_users(StringRef message) {
  const auto [place, lack] = message.split("not yet implemented: ");
  return lack.empty() ? message.str()
                      : "flang cannot compile this (" + lack.rtrim().str() +
                            "); see \"What is refused\" in Gantry's fortran.md for a way round";
}

}  // namespace

std::unique_ptr<mlir::MLIRContext> make_context() {
  auto context = std::make_unique<mlir::MLIRContext>(mlir::MLIRContext::Threading::DISABLED);
  fir::support::loadDialects(*context);
  fir::support::registerLLVMTranslation(*context);
  mlir::DialectRegistry registry;
  fir::acc::registerOpenACCExtensions(registry);
  fir::omp::registerOpenMPExtensions(registry);
  fir::support::addFIRExtensions(registry);
  context->appendDialectRegistry(registry);
  return context;
}

void report_to_compiler(mlir::MLIRContext& context, CompilerInstance& compiler) {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([&compiler](mlir::Diagnostic& said) {
    using Engine = clang::DiagnosticsEngine;
    const bool is_error = said.getSeverity() == mlir::DiagnosticSeverity::Error;
    const mlir::FileLineColLoc place = place_of(said.getLocation());
    Engine& engine = compiler.getDiagnostics();
    engine.Report(engine.getCustomDiagID(is_error ? Engine::Error : Engine::Warning, "%0:%1: %2"))
        << place.getFilename().getValue() << place.getLine() << for_users(said.str());
  });
}

mlir::LogicalResult lower_to_llvm_dialect(ModuleOp module, CompilerInstance& compiler,
                                          bool is_for_gpu) {
  using Level = llvm::OptimizationLevel;
  auto& invocation = compiler.getInvocation();
  const auto& options = invocation.getCodeGenOpts();
  const Level levels[] = {Level::O0, Level::O1, Level::O2, Level::O3};
  MLIRToLLVMPassPipelineConfig settings(levels[options.OptimizationLevel], options,
                                        invocation.getLoweringOpts().getMathOptions());
  fir::registerDefaultInlinerPass(settings);
  settings.EnableOpenMP = true;
  settings.NSWOnLoopVarInc = !invocation.getLoweringOpts().getIntegerWrapAround();
  settings.ComplexRange = options.getComplexRange();
  // A GPU's temporaries are better off as locals, like the private copies of arrays.
  settings.StackArrays |= is_for_gpu;
  if (is_for_gpu) {
    settings.registerFIROptEarlyEPCallbacks([](mlir::PassManager& passes, Level) {
      passes.addPass(std::make_unique<OwnTypeTables>());
    });
  }

  mlir::PassManager manager(module->getName(), mlir::OpPassManager::Nesting::Implicit);
  fir::createMLIRToLLVMPassPipeline(manager, settings,
                                    place_of(module.getLoc()).getFilename().getValue());
  std::ignore = applyPassManagerCLOptions(manager);
  return manager.run(module);
}

std::unique_ptr<llvm::Module> translate(ModuleOp module, CompilerInstance& compiler,
                                        llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> result = translateModuleToLLVMIR(module, context, "FIRModule");
  if (result == nullptr) {
    module.emitError("flang cannot make valid code of this file");
    return nullptr;
  }
  mend_complex_atomics(*result);
  const auto& options = compiler.getInvocation().getCodeGenOpts();
  if (options.PICLevel > 0) {
    result->setPICLevel(static_cast<llvm::PICLevel::Level>(options.PICLevel));
  }
  if (options.PICLevel > 0 && options.IsPIE) {
    result->setPIELevel(static_cast<llvm::PIELevel::Level>(options.PICLevel));
  }
  if (const auto model = Fortran::frontend::getCodeModel(options.CodeModel)) {
    result->setCodeModel(*model);
    result->setLargeDataThreshold(options.LargeDataThreshold);
  }
  if (result->getTargetTriple().isAMDGCN() && options.CodeObjectVersion != llvm::COV_None) {
    result->addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                          options.CodeObjectVersion);
  }
  return result;
}

}  // namespace gantry::flang
