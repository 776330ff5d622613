// Gives every loop a single way in. AMD's back end needs that, and Intel's compiler crashes or
// never ends without it.
//
// LLVM's pass for this, which AMD's back end would run by itself, loses the values of phis where a
// block has a second edge beside the one that the pass redirects. The kernel then computes wrongly,
// or hangs. So each such edge gets a block of its own first.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>

#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool is_irreducible(Function& function) {
  ReversePostOrderTraversal<const Function*> order(&function);
  return containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(DominatorTree(function)));
}

Status make_reducible(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration() && is_irreducible(function)) {
      GANTRY_TRY(run_llvm_passes(
          function, "unreachableblockelim,lower-switch,break-crit-edges,fix-irreducible,dce"));
    }
  }
  return {};
}
GANTRY_PASS("make-reducible", make_reducible);

}  // namespace
}  // namespace gantry::passes
