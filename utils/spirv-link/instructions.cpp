#include "utils/spirv-link/instructions.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "utils/spirv-link/variables.h"

namespace gantry::spirv {
namespace {

using namespace llvm;

Value* make_pair(IRBuilder<>& builder, Type* type, Value* first, Value* second) {
  Value* pair = builder.CreateInsertValue(PoisonValue::get(type), first, 0);
  return builder.CreateInsertValue(pair, second, 1);
}

Value* expand_overflow(IRBuilder<>& builder, WithOverflowInst& checked) {
  Value* left = checked.getLHS();
  Value* right = checked.getRHS();
  const bool is_signed = checked.isSigned();
  Value* result = builder.CreateBinOp(checked.getBinaryOp(), left, right);
  Value* overflow = nullptr;
  if (checked.getBinaryOp() == Instruction::Mul) {
    Type* type = left->getType();
    Value* high =
        call_builtin(builder, is_signed ? "ocl_s_mul_hi" : "ocl_u_mul_hi", type, {left, right});
    Value* sign = is_signed ? builder.CreateAShr(result, type->getIntegerBitWidth() - 1)
                            : Constant::getNullValue(type);
    overflow = builder.CreateICmpNE(high, sign);
  } else {
    // A sum moves up, and a difference down, unless the right side is negative.
    const bool adds = checked.getBinaryOp() == Instruction::Add;
    const CmpInst::Predicate less = is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
    overflow =
        adds ? builder.CreateICmp(less, result, left) : builder.CreateICmp(less, left, result);
    if (is_signed) {
      overflow = builder.CreateXor(overflow, builder.CreateIsNeg(right));
    }
  }
  return make_pair(builder, checked.getType(), result, overflow);
}

Value* expand_funnel_shift(IRBuilder<>& builder, IntrinsicInst& shift) {
  const bool left = shift.getIntrinsicID() == Intrinsic::fshl;
  Value* width = ConstantInt::get(shift.getType(), shift.getType()->getScalarSizeInBits());
  Value* count = builder.CreateURem(shift.getArgOperand(2), width);
  Value* rest = builder.CreateSub(width, count);
  Value* high = builder.CreateShl(shift.getArgOperand(0), left ? count : rest);
  Value* low = builder.CreateLShr(shift.getArgOperand(1), left ? rest : count);
  Value* shifted = builder.CreateOr(high, low);
  return builder.CreateSelect(builder.CreateIsNull(count), shift.getArgOperand(left ? 0 : 1),
                              shifted);
}

// Reverses the order of the groups of `step` bits.
Value* expand_reversal(IRBuilder<>& builder, Value* value, unsigned step) {
  const unsigned width = value->getType()->getScalarSizeInBits();
  Value* result = Constant::getNullValue(value->getType());
  for (unsigned position = 0; position < width; position += step) {
    Value* group =
        builder.CreateAnd(builder.CreateLShr(value, position), maskTrailingOnes<uint64_t>(step));
    result = builder.CreateOr(builder.CreateShl(group, width - step - position), result);
  }
  return result;
}

Value* expand_three_way(IRBuilder<>& builder, CmpIntrinsic& compare) {
  auto test = [&](CmpInst::Predicate predicate) {
    return builder.CreateZExt(builder.CreateICmp(predicate, compare.getLHS(), compare.getRHS()),
                              compare.getType());
  };
  Value* greater = test(compare.getGTPredicate());
  return builder.CreateSub(greater, test(compare.getLTPredicate()));
}

// Null to keep the intrinsic.
Value* expand(IntrinsicInst& call) {
  IRBuilder<> builder(&call);
  if (auto* checked = dyn_cast<WithOverflowInst>(&call)) {
    return expand_overflow(builder, *checked);
  }
  if (auto* compare = dyn_cast<CmpIntrinsic>(&call)) {
    return expand_three_way(builder, *compare);
  }
  switch (call.getIntrinsicID()) {
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return expand_funnel_shift(builder, call);
    case Intrinsic::bswap:
      return expand_reversal(builder, call.getArgOperand(0), CHAR_BIT);
    case Intrinsic::bitreverse:
      return expand_reversal(builder, call.getArgOperand(0), 1);
    case Intrinsic::ptrmask: {
      Value* address = builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty());
      Value* masked = builder.CreateAnd(address, call.getArgOperand(1));
      return builder.CreatePtrAdd(call.getArgOperand(0), builder.CreateSub(masked, address));
    }
    default:
      return nullptr;
  }
}

bool is_only_a_hint(const CallInst& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    return assembly->getAsmString().empty() && call.use_empty();
  }
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  return intrinsic != nullptr && call.use_empty() &&
         (intrinsic->isAssumeLikeIntrinsic() || call.getIntrinsicID() == Intrinsic::prefetch);
}

// The type that stands for `type` in memory.
Type* stored_type(Type* type) {
  if (type->isPointerTy()) {
    return Type::getInt64Ty(type->getContext());
  }
  return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type;
}

Value* convert(IRBuilder<>& builder, Value* value, Type* type) {
  if (value->getType()->isIntegerTy() && type->isIntegerTy()) {
    return builder.CreateZExtOrTrunc(value, type);
  }
  return builder.CreateBitOrPointerCast(value, type);
}

void simplify(Instruction* instruction) {
  IRBuilder<> builder(instruction);
  const DataLayout& layout = instruction->getDataLayout();
  if (auto* local = dyn_cast<AllocaInst>(instruction)) {
    const uint64_t bytes = local->getAllocationSize(layout).value_or(TypeSize::getZero());
    local->setAllocatedType(plain_storage(local->getContext(), bytes, local->getAlign()));
    local->setOperand(0, builder.getInt32(1));
  } else if (auto* address = dyn_cast<GetElementPtrInst>(instruction)) {
    Value* offset = emitGEPOffset(&builder, layout, address, /*NoAssumptions=*/true);
    replace(address, builder.Insert(GetElementPtrInst::Create(
                         builder.getInt8Ty(), address->getPointerOperand(), offset)));
  } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
    Value* stored =
        builder.CreateAlignedLoad(stored_type(load->getType()), load->getPointerOperand(),
                                  load->getAlign(), load->isVolatile());
    replace(load, convert(builder, stored, load->getType()));
  } else if (auto* store = dyn_cast<StoreInst>(instruction)) {
    Value* value = store->getValueOperand();
    store->setOperand(0, convert(builder, value, stored_type(value->getType())));
  } else if (isa<ICmpInst>(instruction) && instruction->getOperand(0)->getType()->isPointerTy()) {
    for (Use& side : instruction->operands()) {
      side.set(builder.CreatePtrToInt(side, builder.getInt64Ty()));
    }
  } else if (isa<FreezeInst>(instruction)) {
    replace(instruction, instruction->getOperand(0));
  }
}

// The back end would make them specialisation constants, with operations that SPIR-V forbids there.
void expand_constant_expressions(Instruction* user) {
  for (Use& use : user->operands()) {
    auto* expression = dyn_cast<ConstantExpr>(use);
    if (expression == nullptr) {
      continue;
    }
    auto* phi = dyn_cast<PHINode>(user);
    Instruction* place = phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user;
    Instruction* expanded = expression->getAsInstruction();
    expanded->insertBefore(place->getIterator());
    if (phi != nullptr) {
      phi->setIncomingValueForBlock(place->getParent(), expanded);
    } else {
      use.set(expanded);
    }
    expand_constant_expressions(expanded);
  }
}

// It would do the same with the conversion of a variable's address to a number.
void hide_variable(PtrToIntInst* conversion) {
  if (auto* variable = dyn_cast<GlobalVariable>(conversion->getOperand(0))) {
    IRBuilder<> builder(conversion);
    auto* same = GetElementPtrInst::Create(builder.getInt8Ty(), variable, builder.getInt64(0));
    conversion->setOperand(0, builder.Insert(same));
  }
}

}  // namespace

void lower_intrinsics(Module& module) {
  const TargetTransformInfo costs(module.getDataLayout());
  for (CallInst* call : all<CallInst>(module)) {
    if (is_only_a_hint(*call)) {
      call->eraseFromParent();
    } else if (auto* fill = dyn_cast<MemSetInst>(call)) {
      expandMemSetAsLoop(fill);
      fill->eraseFromParent();
    } else if (auto* move = dyn_cast<MemMoveInst>(call); move && expandMemMoveAsLoop(move, costs)) {
      move->eraseFromParent();
    } else if (auto* intrinsic = dyn_cast<IntrinsicInst>(call)) {
      if (Value* value = expand(*intrinsic)) {
        replace(call, value);
      }
    }
  }
}

void simplify_memory_accesses(Module& module) {
  for_each(all(module), expand_constant_expressions);
  for_each(all(module), simplify);
  for_each(all(module), expand_constant_expressions);
  for_each(all<PtrToIntInst>(module), hide_variable);
}

void lower_stack_queries(Module& module) {
  uint64_t largest = 1;
  for (AllocaInst* local : all<AllocaInst>(module)) {
    largest = std::max<uint64_t>(
        largest, local->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero()));
  }
  for (CallInst* call : calls_of(module.getFunction("__gantry_largest_local"))) {
    replace(call, ConstantInt::get(call->getType(), largest));
  }
  for (CallInst* call : calls_of(module.getFunction("__gantry_is_private"))) {
    IRBuilder<> builder(call);
    constexpr uint32_t kFunctionStorage = 7;
    Value* cast =
        call_builtin(builder, "GenericCastToPtrExplicit_ToPrivate", builder.getPtrTy(kPrivateSpace),
                     {call->getArgOperand(0), builder.getInt32(kFunctionStorage)});
    replace(call, builder.CreateIsNotNull(cast));
  }
}

}  // namespace gantry::spirv
