// The code that combines a reduction's total into the program's variables, which one thread runs.
#pragma once

#include <llvm/IR/Dominators.h>

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// lower-reductions starts that code with a call of this, by which it is known after optimising.
constexpr const char* kHasTotal = "__gantry_has_total";

// That of one function, as it is when this is made.
class TotalsCode {
 public:
  explicit TotalsCode(llvm::Function& function)
      : tree_(function), starts_(all<llvm::CallInst>(function)) {
    std::erase_if(starts_, [](llvm::CallInst* call) { return callee_name(*call) != kHasTotal; });
  }

  bool holds(const llvm::Instruction& instruction) const {
    return llvm::any_of(starts_, [&](llvm::CallInst* start) {
      return tree_.dominates(start->getParent(), instruction.getParent());
    });
  }

 private:
  llvm::DominatorTree tree_;
  std::vector<llvm::CallInst*> starts_;
};

}  // namespace gantry::passes
