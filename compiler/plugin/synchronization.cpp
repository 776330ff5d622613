// Atomics and `ordered` regions that clang miscompiles for every target.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/plugin/captures.h"
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"

namespace gantry::plugin {
namespace {

// Null unless the value says whether a compare-and-swap has succeeded.
llvm::AtomicCmpXchgInst* swap_behind(llvm::Value* value) {
  auto* outcome = dyn_cast<llvm::ExtractValueInst>(value);
  return outcome != nullptr && outcome->getIndices().front() == 1
             ? dyn_cast<llvm::AtomicCmpXchgInst>(outcome->getAggregateOperand())
             : nullptr;
}

// Null unless the instruction gives what `atomic compare capture` captures. That is -1 for a
// comparison that holds. For the new value it is the old one, whenever the two differ.
llvm::Value* right_capture(llvm::Instruction& wrong) {
  llvm::IRBuilder<> builder(&wrong);
  if (isa<llvm::SExtInst>(wrong) && swap_behind(wrong.getOperand(0)) != nullptr) {
    return builder.CreateZExt(wrong.getOperand(0), wrong.getType());
  }
  auto* choice = dyn_cast<llvm::SelectInst>(&wrong);
  if (choice == nullptr) {
    return nullptr;
  }
  llvm::AtomicCmpXchgInst* swap = swap_behind(choice->getCondition());
  // A program's own `?:` becomes a select only between constants.
  if (swap != nullptr && isa<llvm::Instruction>(choice->getFalseValue())) {
    return builder.CreateSelect(choice->getCondition(),
                                builder.CreateBitCast(swap->getNewValOperand(), wrong.getType()),
                                choice->getFalseValue());
  }
  auto* update = dyn_cast<llvm::AtomicRMWInst>(choice->getFalseValue());
  return update != nullptr && update->getValOperand() == choice->getTrueValue() &&
                 isa<llvm::CmpInst>(choice->getCondition()) &&
                 cast<llvm::User>(choice->getCondition())->getOperand(0) == update
             ? buildAtomicRMWValue(update->getOperation(), builder, update, update->getValOperand())
             : nullptr;
}

// Null unless it is an atomic on one bit, which is not valid IR. A reduction of an array of `bool`
// has them.
llvm::Value* on_a_whole_byte(llvm::Instruction& atomic) {
  llvm::IRBuilder<> builder(&atomic);
  auto* load = dyn_cast<llvm::LoadInst>(&atomic);
  if (load != nullptr && load->isAtomic() && load->getType()->isIntegerTy(1)) {
    llvm::Instruction* byte = builder.Insert(load->clone());
    byte->mutateType(builder.getInt8Ty());
    return builder.CreateTrunc(byte, load->getType());
  }
  auto* swap = dyn_cast<llvm::AtomicCmpXchgInst>(&atomic);
  if (swap == nullptr || !swap->getCompareOperand()->getType()->isIntegerTy(1)) {
    return nullptr;
  }
  llvm::Value* pair = builder.CreateAtomicCmpXchg(
      swap->getPointerOperand(), builder.CreateZExt(swap->getCompareOperand(), builder.getInt8Ty()),
      builder.CreateZExt(swap->getNewValOperand(), builder.getInt8Ty()), swap->getAlign(),
      swap->getSuccessOrdering(), swap->getFailureOrdering());
  llvm::Value* old = builder.CreateTrunc(builder.CreateExtractValue(pair, 0), builder.getInt1Ty());
  return builder.CreateInsertValue(
      builder.CreateInsertValue(llvm::PoisonValue::get(swap->getType()), old, 0),
      builder.CreateExtractValue(pair, 1), 1);
}

}  // namespace

// With an operand that is a constant or a byte, clang updates a `bool` as it would a `char`, and so
// can leave 2 in it. With any other it computes the result as C does.
void keep_bool_in_range(clang::ASTContext& context, clang::OMPExecutableDirective& directive) {
  using namespace clang;
  auto* atomic = dyn_cast<OMPAtomicDirective>(&directive);
  if (atomic == nullptr || atomic->getUpdateExpr() == nullptr ||
      !atomic->getX()->getType()->isBooleanType() ||
      !atomic->getExpr()->getType()->isIntegerType()) {
    return;
  }
  const ExpressionBuilder make(context, atomic->getBeginLoc());
  Expr* given = atomic->getExpr();
  const QualType type = context.isPromotableIntegerType(given->getType())
                            ? context.IntTy
                            : given->getType().getUnqualifiedType();
  Expr* operand =
      make.value_of(make.temporary(make.convert(make.value_of(given), CK_IntegralCast, type)));
  *llvm::find(helpers_of(directive), given) = operand;
  const auto* update = cast<BinaryOperator>(atomic->getUpdateExpr()->IgnoreImpCasts());
  (atomic->isXLHSInRHSPart() ? update->getRHS() : update->getLHS())
      ->IgnoreImpCasts()
      ->setType(type);
}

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

void correct_atomics(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(instructions(function))) {
      if (llvm::Value* right = each.isAtomic() ? on_a_whole_byte(each) : right_capture(each)) {
        each.replaceAllUsesWith(right);
        each.eraseFromParent();
      }
    }
  }
}

}  // namespace gantry::plugin
