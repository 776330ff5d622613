// Divides by multiplying where a loop divides its 64-bit index by numbers that stay the same, as it
// does to find the counters of a `collapse`.
//
// No GPU has an instruction for division, and each does 64 bits in several times the steps of 32.
// So numbers below 2^31 take a reciprocal, which is worked out before the loop.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr uint64_t kNarrowEnd = uint64_t{1} << 31;

Value* high_product(IRBuilder<>& builder, Value* a, Value* b) {
  Value* product = builder.CreateNUWMul(builder.CreateZExt(a, builder.getInt64Ty()),
                                        builder.CreateZExt(b, builder.getInt64Ty()));
  return builder.CreateTrunc(builder.CreateLShr(product, 32), builder.getInt32Ty());
}

// NVIDIA's plain form would first scale a number that is too small or too large for its unit.
Value* invert_roughly(IRBuilder<>& builder, Value* number, Vendor vendor) {
  if (vendor == kNvidia) {
    return builder.CreateIntrinsic(Intrinsic::nvvm_rcp_approx_ftz_f, {number});
  }
  FastMathFlags roughly;
  roughly.setApproxFunc();
  return builder.CreateFDivFMF(ConstantFP::get(number->getType(), 1), number, roughly);
}

// At most 2^32 / divisor, and less than 2 below it. The first guess is too low even where the GPU's
// reciprocal is a few places out, and one step of Newton's method squares its error.
Value* reciprocal_of(IRBuilder<>& builder, Value* divisor, Vendor vendor) {
  Type* single = builder.getFloatTy();
  Value* inverse = invert_roughly(builder, builder.CreateUIToFP(divisor, single), vendor);
  Value* scaled = builder.CreateFMul(inverse, ConstantFP::get(single, 0x1p32 - 0x1p12));
  Value* guess = builder.CreateFPToUI(scaled, builder.getInt32Ty());
  Value* error = builder.CreateMul(guess, builder.CreateNeg(divisor));
  return builder.CreateAdd(guess, high_product(builder, guess, error));
}

bool is_quotient(const Instruction& division) {
  return is_contained({Instruction::SDiv, Instruction::UDiv}, division.getOpcode());
}

// The divisions of one number in one block, and of the quotients and remainders that they give.
// One test tells whether all are narrow.
class Family {
 public:
  Family(BinaryOperator& first, Loop& loop) : first_(first) {
    members_.insert(first.getOperand(0));
    for (Instruction& next : make_range(first.getIterator(), first.getParent()->end())) {
      if (!isGuaranteedToTransferExecutionToSuccessor(&next)) {
        break;
      }
      if ((is_candidate(next, loop) && members_.contains(next.getOperand(0))) ||
          quotient_behind(next) != nullptr) {
        members_.insert(&next);
        results_.push_back(&next);
      }
    }
  }

  static bool is_candidate(const Instruction& instruction, const Loop& loop) {
    return instruction.isIntDivRem() && instruction.getType()->isIntegerTy(64) &&
           !isa<Constant>(instruction.getOperand(1)) &&
           loop.isLoopInvariant(instruction.getOperand(1));
  }

  ArrayRef<Instruction*> results() const { return results_; }

  // `before_loop` is the end of the block that leads into the loop's header.
  void rewrite(Instruction* before_loop, Vendor vendor) {
    IRBuilder<> once(before_loop);
    Value* limit = once.getInt64(kNarrowEnd);
    for (Instruction* division : results_) {
      if (!division->isIntDivRem() || divisors_.contains(division->getOperand(1))) {
        continue;
      }
      // The loop may never come to divide by it, so it may be anything.
      Value* wide = once.CreateFreeze(division->getOperand(1));
      Value* fits =
          once.CreateICmpULT(once.CreateSub(wide, once.getInt64(1)), once.getInt64(kNarrowEnd - 1));
      limit = once.CreateSelect(fits, limit, once.getInt64(0));
      Value* narrow = once.CreateTrunc(wide, once.getInt32Ty());
      divisors_[division->getOperand(1)] = {narrow, reciprocal_of(once, narrow, vendor)};
    }
    branch(limit);
  }

 private:
  struct Divisor {
    Value* value;
    Value* reciprocal;
  };
  struct Outcome {
    Value* quotient;
    Value* remainder;
  };

  // If the instruction takes a remainder as n - n / d * d, that division.
  Instruction* quotient_behind(Instruction& instruction) const {
    Value* number = nullptr;
    Value* a = nullptr;
    Value* b = nullptr;
    if (!match(&instruction, m_Sub(m_Value(number), m_Mul(m_Value(a), m_Value(b))))) {
      return nullptr;
    }
    for (auto [quotient, divisor] : {std::pair(a, b), std::pair(b, a)}) {
      if (is_contained(results_, quotient) &&
          match(quotient, m_IDiv(m_Specific(number), m_Specific(divisor)))) {
        return cast<Instruction>(quotient);
      }
    }
    return nullptr;
  }

  // The first quotient is right or one too low.
  static Outcome divide(IRBuilder<>& builder, Value* number, const Divisor& divisor) {
    Value* quotient = high_product(builder, number, divisor.reciprocal);
    Value* rest = builder.CreateSub(number, builder.CreateMul(quotient, divisor.value));
    Value* is_low = builder.CreateICmpUGE(rest, divisor.value);
    return {builder.CreateAdd(quotient, builder.CreateZExt(is_low, builder.getInt32Ty())),
            builder.CreateSelect(is_low, builder.CreateSub(rest, divisor.value), rest)};
  }

  void branch(Value* limit) {
    IRBuilder<> joined(&first_);
    Value* number = first_.getOperand(0);
    Value* frozen = joined.CreateFreeze(number);
    Instruction* end_of_narrow = nullptr;
    Instruction* end_of_wide = nullptr;
    SplitBlockAndInsertIfThenElse(joined.CreateICmpULT(frozen, limit), first_.getIterator(),
                                  &end_of_narrow, &end_of_wide,
                                  MDBuilder(joined.getContext()).createLikelyBranchWeights());
    joined.SetInsertPoint(&first_);
    IRBuilder<> narrow(end_of_narrow);
    IRBuilder<> wide(end_of_wide);
    DenseMap<Value*, std::pair<Value*, Value*>> forms = {
        {number, {narrow.CreateTrunc(frozen, narrow.getInt32Ty()), number}}};
    SmallVector<PHINode*> merged;
    for (Instruction* result : results_) {
      Instruction* division = result->isIntDivRem() ? result : quotient_behind(*result);
      const auto [in_32, in_64] = forms.at(division->getOperand(0));
      Value* divisor = division->getOperand(1);
      const Outcome outcome = divide(narrow, in_32, divisors_.at(divisor));
      if (result == division) {
        forms[result] = {
            is_quotient(*result) ? outcome.quotient : outcome.remainder,
            wide.CreateBinOp(cast<BinaryOperator>(result)->getOpcode(), in_64, divisor)};
      } else {
        Value* taken = wide.CreateMul(forms.at(division).second, divisor);
        forms[result] = {outcome.remainder, wide.CreateSub(in_64, taken)};
      }
      PHINode* phi = merged.emplace_back(joined.CreatePHI(joined.getInt64Ty(), 2));
      phi->addIncoming(narrow.CreateZExt(forms[result].first, phi->getType()),
                       end_of_narrow->getParent());
      phi->addIncoming(forms[result].second, end_of_wide->getParent());
    }
    for (auto [result, phi] : zip_equal(results_, merged)) {
      replace(result, phi);
    }
  }

  BinaryOperator& first_;
  SmallPtrSet<Value*, 8> members_;  // the number, and the results
  SmallVector<Instruction*> results_;
  DenseMap<Value*, Divisor> divisors_;
};

void divide_by_multiplying_in(Function& function, Vendor vendor) {
  const DominatorTree tree(function);
  const LoopInfo loops(tree);
  std::vector<std::pair<Family, Instruction*>> families;
  SmallPtrSet<Instruction*, 16> taken;
  for (BinaryOperator* division : all<BinaryOperator>(function)) {
    Loop* loop = loops.getLoopFor(division->getParent());
    const auto* index = dyn_cast<PHINode>(division->getOperand(0));
    if (loop != nullptr && index != nullptr && index->getParent() == loop->getHeader() &&
        loop->getLoopPredecessor() != nullptr && !taken.contains(division) &&
        Family::is_candidate(*division, *loop)) {
      families.emplace_back(Family(*division, *loop), loop->getLoopPredecessor()->getTerminator());
      taken.insert_range(families.back().first.results());
    }
  }
  for (auto& [family, before_loop] : families) {
    family.rewrite(before_loop, vendor);
  }
}

void divide_by_multiplying(Unit& unit) {
  for (Function& function : *unit.module) {
    if (!function.isDeclaration() && !function.hasOptNone()) {
      divide_by_multiplying_in(function, unit.job.vendor);
    }
  }
}
GANTRY_PASS("divide-by-multiplying", divide_by_multiplying);

}  // namespace
}  // namespace gantry::passes
