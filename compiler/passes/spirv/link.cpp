#include "compiler/passes/spirv/link.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/passes/ir/compiler.h"
#include "compiler/passes/openmp/team_state.h"
#include "compiler/passes/spirv/address_spaces.h"
#include "compiler/passes/spirv/atomics.h"
#include "compiler/passes/spirv/calls.h"
#include "compiler/passes/spirv/checks.h"
#include "compiler/passes/spirv/integers.h"
#include "compiler/passes/spirv/intrinsics.h"
#include "compiler/passes/spirv/memory.h"
#include "compiler/passes/spirv/symbols.h"
#include "compiler/passes/spirv/variables.h"
#include "compiler/passes/spirv/waits.h"

namespace gantry::spirv {
namespace {

using namespace llvm;
using OwnedModule = std::unique_ptr<Module>;

constexpr const char* kTidy =
    "globaldce,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce),"
    "globaldce";

[[noreturn]] void end_with(std::string_view fault) {
  errs() << "spirv-link: error: LLVM cannot turn this program into SPIR-V: " << fault << '\n';
  std::_Exit(EXIT_FAILURE);
}

void report_faults_of_llvm() {
  install_fatal_error_handler([](void*, const char* reason, bool) { end_with(reason); });
  sys::AddSignalHandler([](void*) { end_with("it crashed"); }, nullptr);
}

// `omp simd` overrides the vectoriser's being off, with widths that SPIR-V may not have.
void drop_vectorization_hints(Module& module) {
  // A loop's latches must go on sharing one node.
  DenseMap<MDNode*, MDNode*> replacements;
  for (Function& function : module) {
    for (BasicBlock& block : function) {
      Instruction* branch = block.getTerminator();
      if (MDNode* hints = branch->getMetadata(LLVMContext::MD_loop)) {
        MDNode*& others = replacements[hints];
        if (others == nullptr) {
          others = makePostTransformationMetadata(module.getContext(), hints,
                                                  {"llvm.loop.vectorize."}, {});
        }
        branch->setMetadata(LLVMContext::MD_loop, others);
      }
    }
  }
}

class Link {
 public:
  explicit Link(const Job& job) : job_(job) {
    context_.setDiagnosticHandlerCallBack(note_diagnostic, this);
  }

  Status run() {
    GANTRY_TRY(read_program());
    GANTRY_TRY(add_runtime());
    GANTRY_TRY(lower_flat_form());
    GANTRY_TRY(lower_to_spirv_form());
    return write();
  }

 private:
  static void note_diagnostic(const DiagnosticInfo* diagnostic, void* link) {
    if (diagnostic->getSeverity() == DS_Error) {
      raw_string_ostream stream(static_cast<Link*>(link)->diagnostics_);
      DiagnosticPrinterRawOStream printer(stream);
      diagnostic->print(printer);
    }
  }

  Status reported() const {
    return diagnostics_.empty() ? Status() : Status(GANTRY_ERROR_INVALID_IMAGE, diagnostics_);
  }

  Result<OwnedModule> read(const std::string& path) {
    SMDiagnostic fault;
    OwnedModule module = parseIRFile(path, fault, context_);
    if (module == nullptr) {
      return error(GANTRY_ERROR_INVALID_IMAGE,
                   "cannot read {} as LLVM IR ({}); compile every file that has spirv64 code "
                   "with gantry-cc",
                   path, fault.getMessage().str());
    }
    if (!module->getTargetTriple().isSPIRV()) {
      return error(GANTRY_ERROR_INVALID_IMAGE, "{} is for {}, not for spirv64", path,
                   module->getTargetTriple().str());
    }
    StripDebugInfo(*module);
    return module;
  }

  static OwnedModule flatten(Module& module) {
    OwnedModule flat = flatten_address_spaces(module);
    lower_variadic_calls(*flat);
    prepare_functions(*flat);
    return flat;
  }

  Status read_program() {
    OwnedModule program;
    for (const std::string& path : job_.objects) {
      GANTRY_ASSIGN(OwnedModule object, read(path));
      GANTRY_TRY(check_unoptimized(*object));
      if (program == nullptr) {
        program = std::move(object);
      } else {
        Linker::linkModules(*program, std::move(object));
        GANTRY_TRY(reported());
      }
    }
    module_ = flatten(*program);
    return {};
  }

  // As for the other GPUs, the OpenMP pass sees the program before the runtime is in it.
  Status add_runtime() {
    GANTRY_ASSIGN(OwnedModule runtime, read(job_.runtime));
    share_lastprivates(*module_);
    drop_vectorization_hints(*module_);
    mark_callbacks(*module_, *runtime);
    GANTRY_TRY(optimize(*module_, "lto-pre-link<O2>"));
    GANTRY_TRY(check_not_emptied(*module_));
    Linker::linkModules(*module_, flatten(*runtime), Linker::LinkOnlyNeeded);
    GANTRY_TRY(reported());
    keep_only_exports(*module_);
    end_openmp_optimization(*module_);
    GANTRY_TRY(optimize(*module_, "always-inline,globaldce"));
    // What one round removes lets the next fold more.
    for (int round = 0; round < 2; ++round) {
      GANTRY_TRY(optimize(*module_, kTidy));
      fold_team_state(*module_);
    }
    return optimize(*module_, "lto<O2>");
  }

  Status lower_flat_form() {
    Module& module = *module_;
    release_optimizer_records(module);
    lower_constructors(module);
    inline_callers_of_callbacks(module);
    GANTRY_TRY(optimize(module, "globaldce"));
    lower_by_value_parameters(module);
    lower_function_pointers(module);
    GANTRY_TRY(inline_waits(module));
    fold_team_state(module);
    GANTRY_TRY(optimize(module, kTidy));
    lower_intrinsics(module);
    GANTRY_TRY(check_supported(module));
    lower_dynamic_shared_memory(module);
    lower_initializers(module);
    return {};
  }

  Status lower_to_spirv_form() {
    module_ = assign_address_spaces(*module_);
    Module& module = *module_;
    GANTRY_TRY(optimize(module, "function(infer-address-spaces)"));
    for (Function& function : module) {
      GANTRY_TRY(lower_atomics(function));
    }
    GANTRY_TRY(optimize(module, "function(instsimplify,dce,unreachableblockelim)"));
    lower_stack_queries(module);
    lower_waits(module);
    simplify_memory_accesses(module);
    for (Function& function : module) {
      if (!function.isDeclaration()) {
        GANTRY_TRY(widen_odd_integers(function));
      }
    }
    finish_symbols(module);
    // Intel's compiler crashes on a phi that several cases of one switch lead to.
    return optimize(module, "globaldce,function(lower-switch,dce)");
  }

  Status write() {
    std::string contents;
    if (job_.emit_llvm) {
      raw_string_ostream(contents) << *module_;
    } else {
      GANTRY_ASSIGN(contents, generate_spirv(*module_));
    }
    GANTRY_TRY(reported());
    Error fault = writeToOutput(job_.output, [&](raw_ostream& stream) {
      stream << contents;
      return Error::success();
    });
    if (fault) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "cannot write {}", toString(std::move(fault)));
    }
    return {};
  }

  const Job& job_;
  LLVMContext context_;
  std::string diagnostics_;
  OwnedModule module_;
};

}  // namespace

Status link(const Job& job) {
  report_faults_of_llvm();
  start_llvm(job.llvm_options);
  return Link(job).run();
}

}  // namespace gantry::spirv
