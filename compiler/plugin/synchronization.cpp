// Two constructs that clang miscompiles for every target.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/plugin/corrections.h"

namespace gantry::plugin {

// Given `ordered threads simd`, it orders only the lanes. The calls that order the threads keep the
// loop from being vectorised, so they do for both.
void order_threads_too(clang::OMPExecutableDirective& directive) {
  const auto* threads = directive.getSingleClause<clang::OMPThreadsClause>();
  for (clang::OMPClause* const& clause : directive.clauses()) {
    if (threads != nullptr && isa<clang::OMPSIMDClause>(clause)) {
      const_cast<const clang::OMPClause*&>(clause) = threads;
    }
  }
}

// In `atomic compare capture`, a signed variable gets -1 for a comparison that holds.
void capture_comparisons_as_one(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(instructions(function))) {
      auto* outcome = isa<llvm::SExtInst>(each)
                          ? dyn_cast<llvm::ExtractValueInst>(each.getOperand(0))
                          : nullptr;
      if (outcome != nullptr && outcome->getType()->isIntegerTy(1) &&
          isa<llvm::AtomicCmpXchgInst>(outcome->getAggregateOperand())) {
        each.replaceAllUsesWith(llvm::IRBuilder<>(&each).CreateZExt(outcome, each.getType()));
        each.eraseFromParent();
      }
    }
  }
}

}  // namespace gantry::plugin
