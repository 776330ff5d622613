// Keeps the multiplication out of a combined loop's running sum of products.
//
// On a CPU one thread has a long slice of the loop, and each addition waits for the one before. A
// fused one takes up to twice as long. On a GPU such a loop waits for memory either way.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The language lets the compiler choose for llvm.fmuladd, as it does not for a call of fma.
void unfuse_sums_in(Loop& loop) {
  for (PHINode& sum : loop.getHeader()->phis()) {
    auto* step = dyn_cast<IntrinsicInst>(sum.getIncomingValueForBlock(loop.getLoopLatch()));
    if (step != nullptr && step->getIntrinsicID() == Intrinsic::fmuladd &&
        step->getArgOperand(2) == &sum) {
      IRBuilder<> builder(step);
      replace(step, builder.CreateFAdd(
                        builder.CreateFMul(step->getArgOperand(0), step->getArgOperand(1)), &sum));
    }
  }
}

void avoid_fma_chains(Module& module) {
  for (Function* kernel : kernels(module)) {
    if (kernel->hasFnAttribute(kOneLoopAttribute)) {
      const LoopInfo loops{DominatorTree(*kernel)};
      for (Loop* loop : loops) {
        if (loop->isInnermost() && loop->getLoopLatch() != nullptr) {
          unfuse_sums_in(*loop);
        }
      }
    }
  }
}
GANTRY_PASS("avoid-fma-chains", avoid_fma_chains);

}  // namespace
}  // namespace gantry::passes
