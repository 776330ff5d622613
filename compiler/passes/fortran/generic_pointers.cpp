#include "compiler/passes/fortran/generic_pointers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace gantry::passes {
namespace {

class WithoutStackSpace final : public llvm::ValueMapTypeRemapper {
 public:
  explicit WithoutStackSpace(const llvm::Function& function)
      : stack_(function.getDataLayout().getAllocaAddrSpace()) {}

  llvm::Type* remapType(llvm::Type* type) override {
    if (type->isPointerTy() && type->getPointerAddressSpace() == stack_) {
      return llvm::PointerType::getUnqual(type->getContext());
    }
    auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    if (structure == nullptr || !structure->isLiteral()) {
      return type;
    }
    std::vector<llvm::Type*> members;
    for (llvm::Type* member : structure->elements()) {
      members.push_back(remapType(member));
    }
    return llvm::StructType::get(type->getContext(), members, structure->isPacked());
  }

  bool changes(const llvm::FunctionType& type) {
    return llvm::any_of(type.subtypes(), [&](llvm::Type* part) { return remapType(part) != part; });
  }

 private:
  unsigned stack_;
};

// Makes an instruction valid again after the types of its operands have been remapped.
void fix_types(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Value* replacement = nullptr;
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    llvm::AllocaInst* anew = builder.CreateAlloca(local->getAllocatedType(), local->getArraySize());
    anew->setAlignment(std::max(anew->getAlign(), local->getAlign()));
    replacement = builder.CreateAddrSpaceCast(anew, builder.getPtrTy());
  } else if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(&instruction)) {
    replacement = cast->getSrcTy() == cast->getDestTy() ? cast->getOperand(0) : nullptr;
  } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    auto* callee = llvm::dyn_cast<llvm::Function>(call->getCalledOperand());
    llvm::SmallVector<llvm::Type*> overloads;
    if (callee != nullptr && callee->isIntrinsic() &&
        llvm::Intrinsic::getIntrinsicSignature(callee->getIntrinsicID(), call->getFunctionType(),
                                               overloads)) {
      call->setCalledFunction(llvm::Intrinsic::getOrInsertDeclaration(
          call->getModule(), callee->getIntrinsicID(), overloads));
    }
  }
  if (replacement != nullptr) {
    instruction.replaceAllUsesWith(replacement);
    instruction.eraseFromParent();
  }
}

}  // namespace

bool can_make_pointers_generic(llvm::Function& function) {
  WithoutStackSpace types(function);
  return !types.changes(*function.getFunctionType()) &&
         llvm::none_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
           const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
           const bool has_overloads =
               llvm::isa<llvm::MemIntrinsic, llvm::LifetimeIntrinsic>(instruction);
           return call != nullptr && !has_overloads && types.changes(*call->getFunctionType());
         });
}

void make_pointers_generic(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (llvm::isa<llvm::LifetimeIntrinsic>(instruction)) {
      instruction.eraseFromParent();
    }
  }
  WithoutStackSpace types(function);
  llvm::ValueToValueMapTy unchanged;
  RemapFunction(function, unchanged, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges,
                &types);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    fix_types(instruction);
  }
}

}  // namespace gantry::passes
