// Limits what LLVM's optimiser does to OpenMP code.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/callbacks.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// `omp simd` turns the vectoriser on for its loop, with widths that the target may not have.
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
GANTRY_PASS("drop-vectorization-hints", drop_vectorization_hints);

bool is_emptied(Function& function) {
  if (function.isDeclaration() || !(is_kernel(function) || is_callback(function))) {
    return false;
  }
  // A kernel that starts the runtime goes on to stop it, to fail, or to loop for ever.
  bool starts = false;
  bool ends = false;
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef callee = call->getCalledOperand()->getName();
    starts = starts || callee == "__kmpc_target_init";
    ends = ends || callee == "__kmpc_target_deinit" || call->doesNotReturn();
  }
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> loops;
  FindFunctionBackedges(function, loops);
  return isa<UnreachableInst>(function.front().front()) || (starts && !ends && loops.empty());
}

// Refuses a kernel or a callback that the optimiser has deleted. The runtime must not be linked
// yet.
Status check_not_emptied(Module& program) {
  for (Function& function : program) {
    if (is_emptied(function)) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "{} always has undefined behaviour, so the optimiser left nothing of it",
                   describe(function));
    }
  }
  return {};
}
GANTRY_PASS("check-not-emptied", check_not_emptied);

// Keeps LLVM's OpenMP pass from running again, and lets the entry points that it had to recognise
// be inlined.
void end_openmp_optimization(Module& module) {
  module.eraseNamedMetadata(module.getOrInsertModuleFlagsMetadata());
  for (Function& function : module) {
    if (function.getName().starts_with("__kmpc_")) {
      function.removeFnAttr(Attribute::NoInline);
    }
  }
}
GANTRY_PASS("end-openmp-optimization", end_openmp_optimization);

}  // namespace
}  // namespace gantry::passes
