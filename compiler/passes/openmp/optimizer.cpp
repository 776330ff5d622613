// Limits what LLVM's optimiser does to OpenMP code.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/callbacks.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/openmp/regions.h"

namespace gantry::passes {
namespace {

using namespace llvm;

void drop_loop_hints(Module& module, StringRef prefix) {
  // A loop's latches must go on sharing one node.
  DenseMap<MDNode*, MDNode*> replacements;
  for (Function& function : module) {
    for (BasicBlock& block : function) {
      Instruction* branch = block.getTerminator();
      if (MDNode* hints = branch->getMetadata(LLVMContext::MD_loop)) {
        MDNode*& others = replacements[hints];
        if (others == nullptr) {
          others = makePostTransformationMetadata(module.getContext(), hints, {prefix}, {});
        }
        branch->setMetadata(LLVMContext::MD_loop, others);
      }
    }
  }
}

// Clang says that the iterations of a `simd` or a dynamic loop touch different memory. That is
// untrue of a private array, and of whatever one thread's iterations may rightly share.
void distrust_parallel_loops(Module& module) {
  drop_loop_hints(module, "llvm.loop.parallel_accesses");
}
GANTRY_PASS("distrust-parallel-loops", distrust_parallel_loops);

// `omp simd` turns the vectoriser on for its loop, with widths that the target may not have.
void drop_vectorization_hints(Module& module) {
  drop_loop_hints(module, "llvm.loop.vectorize.");
}
GANTRY_PASS("drop-vectorization-hints", drop_vectorization_hints);

bool is_emptied(Function& function) {
  if (function.isDeclaration() ||
      !(is_kernel(function) || is_callback(function) || is_region(function))) {
    return false;
  }
  // All that is left of a region's body is the assumption that no thread enters it.
  for (AssumeInst* assumption : all<AssumeInst>(function)) {
    const auto* test = dyn_cast<ICmpInst>(assumption->getArgOperand(0));
    if (test != nullptr && callee_name(*test->getOperand(0)) == "__gantry_enter_region") {
      return true;
    }
  }
  // A kernel or a region goes on to tell the runtime of its end, to fail, or to loop for ever.
  const bool starts = is_region(function) || KernelRecord::of(function).has_value();
  bool ends = false;
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef callee = call->getCalledOperand()->getName();
    // With -g, a kernel's body is a function of its own.
    ends = ends || is_contained({"__kmpc_target_deinit", "__gantry_leave_region"}, callee) ||
           callee.ends_with("_debug__") || call->doesNotReturn();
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

// The program's loops have been unrolled as far as they should be. ptxas would go on to unroll the
// loop over each one-iteration chunk of a `parallel for`, at a great cost in registers.
void stop_unrolling(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) {
      continue;
    }
    const DominatorTree tree(function);
    const LoopInfo loops(tree);
    for (Loop* loop : loops.getLoopsInPreorder()) {
      loop->setLoopAlreadyUnrolled();
    }
  }
}
GANTRY_PASS("stop-unrolling", stop_unrolling);

}  // namespace
}  // namespace gantry::passes
