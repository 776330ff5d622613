// Unrolls the short loops that only read, and step by a number of threads, as most reductions do.
//
// Such a loop waits for each iteration's loads before it asks for the next. LLVM leaves it alone,
// since counting its iterations would take a division. Here each round looks ahead instead: if the
// next few iterations will all be run, it runs them with no test between, and their loads overlap.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr size_t kMostInstructions = 24;
// With more, a kernel would need more registers than a full device gives each thread.
constexpr uint64_t kBytesInFlight = 32;
constexpr uint64_t kMostCopies = 4;

// A loop of one block.
class ShortLoop {
 public:
  explicit ShortLoop(BasicBlock& body)
      : body_(body), branch_(dyn_cast<BranchInst>(body.getTerminator())) {}

  // How many iterations should be run together.
  uint64_t copies() {
    if (branch_ == nullptr || count(successors(&body_), &body_) != 1 || !branch_->isConditional() ||
        body_.size() > kMostInstructions || !gather_test(branch_->getCondition()) ||
        none_of(test_, [&](Instruction* part) { return is_stride(*part); })) {
      return 1;
    }
    uint64_t bytes = 0;
    for (Instruction& instruction : body_) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (instruction.mayHaveSideEffects() || (call != nullptr && call->isConvergent())) {
        return 1;
      }
      if (isa<LoadInst>(instruction)) {
        bytes += body_.getDataLayout().getTypeStoreSize(instruction.getType());
      }
    }
    return bytes == 0 ? 1 : std::min(bit_floor(kBytesInFlight / bytes), kMostCopies);
  }

  // The head looks ahead, and leads to the copies or to the body. Both lead to the body's branch.
  void unroll(uint64_t copies) {
    BasicBlock* one = body_.splitBasicBlock(body_.getFirstNonPHIIt());
    BasicBlock* latch = one->splitBasicBlock(branch_);
    BasicBlock* many = BasicBlock::Create(body_.getContext(), "", body_.getParent(), one);
    body_.getTerminator()->eraseFromParent();
    IRBuilder<> head(&body_);
    IRBuilder<> together(many);
    Value* all_remain = head.getTrue();
    for (uint64_t copy = 1; copy < copies; ++copy) {
      copy_iteration(*one, head, together);
      // Past the loop's end the test may be poison, so it must not count there.
      Value* test = in_copy(branch_->getCondition());
      all_remain = head.CreateLogicalAnd(
          all_remain, branch_->getSuccessor(0) == &body_ ? test : head.CreateNot(test));
      step_phis(*latch);
    }
    copy_iteration(*one, together, together);
    head.CreateCondBr(all_remain, many, one);
    together.CreateBr(latch);

    for (Instruction& original :
         concat<Instruction>(make_range(body_.begin(), body_.getFirstNonPHIIt()), drop_end(*one))) {
      auto is_after = [&](const Use& use) {
        const auto* user = cast<Instruction>(use.getUser());
        const auto* phi = dyn_cast<PHINode>(user);
        return !is_contained({&body_, one, many},
                             phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
      };
      if (any_of(original.uses(), is_after)) {
        PHINode* merged = PHINode::Create(original.getType(), 2, "", latch->begin());
        original.replaceUsesWithIf(merged, is_after);
        merged->addIncoming(&original, one);
        merged->addIncoming(in_copy(&original), many);
      }
    }
  }

 private:
  Value* in_copy(Value* value) const { return copied_.lookup_or(value, value); }

  void copy_iteration(BasicBlock& iteration, IRBuilder<>& for_test, IRBuilder<>& for_rest) {
    for (Instruction& original : drop_end(iteration)) {
      Instruction* copy =
          (test_.contains(&original) ? for_test : for_rest).Insert(original.clone());
      copy->setDebugLoc(original.getDebugLoc());
      for (Use& operand : copy->operands()) {
        operand.set(in_copy(operand));
      }
      copied_[&original] = copy;
    }
  }

  void step_phis(BasicBlock& latch) {
    SmallVector<Value*> next;
    for (PHINode& phi : body_.phis()) {
      next.push_back(in_copy(phi.getIncomingValueForBlock(&latch)));
    }
    for (auto [phi, value] : zip_equal(body_.phis(), next)) {
      copied_[&phi] = value;
    }
  }

  bool is_inside(const Value* value) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction != nullptr && instruction->getParent() == &body_;
  }

  // False unless all that the test needs can be worked out ahead of the loads.
  bool gather_test(Value* value) {
    if (!is_inside(value) || !test_.insert(cast<Instruction>(value)).second) {
      return true;
    }
    if (auto* phi = dyn_cast<PHINode>(value)) {
      return gather_test(phi->getIncomingValueForBlock(&body_));
    }
    auto* part = cast<Instruction>(value);
    return !part->mayReadFromMemory() && isSafeToSpeculativelyExecute(part) &&
           all_of(part->operands(), [&](Value* operand) { return gather_test(operand); });
  }

  bool is_stride(Instruction& part) const {
    Value* a = nullptr;
    Value* b = nullptr;
    return (match(&part, m_Add(m_Value(a), m_Value(b))) ||
            match(&part, m_Intrinsic<Intrinsic::uadd_sat>(m_Value(a), m_Value(b)))) &&
           is_inside(a) != is_inside(b) && !isa<Constant>(a) && !isa<Constant>(b);
  }

  BasicBlock& body_;
  BranchInst* branch_;
  SmallPtrSet<Instruction*, 8> test_;  // what decides whether the loop goes on
  DenseMap<Value*, Value*> copied_;    // each of the loop's values in the latest copy
};

void overlap_loads(Module& module) {
  for (Function& function : module) {
    if (function.hasOptNone() || function.hasOptSize()) {
      continue;
    }
    for (BasicBlock* block : to_vector(make_pointer_range(function))) {
      ShortLoop loop(*block);
      if (const uint64_t copies = loop.copies(); copies > 1) {
        loop.unroll(copies);
      }
    }
  }
}
GANTRY_PASS("overlap-loads", overlap_loads);

}  // namespace
}  // namespace gantry::passes
