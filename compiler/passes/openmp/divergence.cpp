#include "compiler/passes/openmp/divergence.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/PostDominators.h>

#include "compiler/passes/openmp/hardware.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Whether it may differ between threads even if its operands do not.
bool is_source(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr) {
    return isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile();
  }
  const StringRef name = callee_name(*call);
  const bool is_arithmetic = isa<IntrinsicInst>(call) && call->doesNotAccessMemory() &&
                             !call->getCalledFunction()->isTargetIntrinsic();
  return !is_arithmetic && !tells_of_block(name) && name != "llvm.amdgcn.wavefrontsize";
}

// The optimiser may move a computation from after a join into each of the paths that lead to it.
bool merges_equals(const PHINode& phi) {
  const auto* first = dyn_cast<Instruction>(phi.getIncomingValue(0));
  return all_of(phi.incoming_values(), [&](const Value* value) {
    const auto* other = dyn_cast<Instruction>(value);
    return value == phi.getIncomingValue(0) ||
           (first != nullptr && other != nullptr && !isa<PHINode>(first) &&
            !first->mayReadFromMemory() && first->isIdenticalToWhenDefined(other));
  });
}

class Analysis {
 public:
  explicit Analysis(Function& kernel) {
    find_joins(kernel);
    for (Instruction& instruction : instructions(kernel)) {
      if (is_source(instruction)) {
        mark(instruction);
      }
    }
    while (!pending_.empty()) {
      Instruction* next = pending_.pop_back_val();
      if (next->isTerminator()) {
        divide_at(*next->getParent());
      }
      for (User* user : next->users()) {
        mark(*cast<Instruction>(user));
      }
    }
  }

  SmallPtrSet<BasicBlock*, 32> blocks;

 private:
  // Paths that never return would leave the others no block in common, so they are cut meanwhile.
  void find_joins(Function& kernel) {
    for (ReturnInst* end : all<ReturnInst>(kernel)) {
      for ([[maybe_unused]] BasicBlock* block :
           inverse_depth_first_ext(end->getParent(), returning_)) {
      }
    }
    auto returns = [&](BasicBlock* block) { return returning_.count(block) != 0; };
    SmallVector<std::pair<Use*, BasicBlock*>> cut;
    for (BasicBlock& block : kernel) {
      if (!returns(&block)) {
        blocks.insert(&block);
        continue;
      }
      for (Use& edge : block.getTerminator()->operands()) {
        if (auto* target = dyn_cast<BasicBlock>(edge); target != nullptr && !returns(target)) {
          cut.emplace_back(&edge, target);
          edge.set(*find_if(successors(&block), returns));
        }
      }
    }
    joins_.recalculate(kernel);
    for (auto [edge, target] : cut) {
      edge->set(target);
    }
  }

  void mark(Instruction& instruction) {
    if (values_.insert(&instruction).second) {
      pending_.push_back(&instruction);
    }
  }

  void divide_at(BasicBlock& branch) {
    if (blocks.contains(&branch)) {
      return;
    }
    BasicBlock* join = joins_.getNode(&branch)->getIDom()->getBlock();
    for (SmallVector<BasicBlock*> apart(successors(&branch)); !apart.empty();) {
      BasicBlock* block = apart.pop_back_val();
      const bool is_new =
          block != join && seen_apart_.insert({block, join}).second && returning_.count(block) != 0;
      for (Instruction& instruction : *block) {
        // Threads that are apart load at different times.
        const auto* phi = dyn_cast<PHINode>(&instruction);
        if (phi != nullptr ? !merges_equals(*phi) : is_new && instruction.mayReadFromMemory()) {
          mark(instruction);
        }
      }
      if (is_new) {
        blocks.insert(block);
        append_range(apart, successors(block));
      }
    }
  }

  df_iterator_default_set<BasicBlock*> returning_;
  PostDominatorTree joins_;
  DenseSet<std::pair<BasicBlock*, BasicBlock*>> seen_apart_;  // and until which join
  SmallPtrSet<Instruction*, 32> values_;
  SmallVector<Instruction*> pending_;
};

}  // namespace

SmallPtrSet<BasicBlock*, 32> divergent_blocks(Function& kernel) {
  return Analysis(kernel).blocks;
}

}  // namespace gantry::passes
