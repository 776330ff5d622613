#include "compiler/passes/spirv/arithmetic.h"

namespace gantry::passes {

using namespace llvm;

Type* holder_for(LLVMContext& context, unsigned bits) {
  if (bits > kHalfBits) {
    return FixedVectorType::get(Type::getInt64Ty(context), 2);
  }
  return IntegerType::get(context, std::max<unsigned>(PowerOf2Ceil(bits), CHAR_BIT));
}

Constant* Arithmetic::number(Type* type, const APInt& value) {
  const APInt bits = value.zextOrTrunc(type->getPrimitiveSizeInBits());
  if (type->isVectorTy()) {
    return ConstantDataVector::get(type->getContext(), ArrayRef(bits.getRawData(), 2));
  }
  return ConstantInt::get(type, bits);
}

Value* Arithmetic::binary(Instruction::BinaryOps operation, Value* left, Value* right) {
  if (!left->getType()->isVectorTy() || Instruction::isBitwiseLogicOp(operation)) {
    return builder_.CreateBinOp(operation, left, right);
  }
  if (Instruction::isIntDivRem(operation)) {
    return nullptr;
  }
  const Halves first = split(left);
  const Halves second = split(right);
  switch (operation) {
    case Instruction::Add:
      return join(add(first, second));
    case Instruction::Sub:
      return join(subtract(first, second));
    case Instruction::Mul:
      return join(multiply(first, second));
    default:
      return join(shift(operation, first, second.low));
  }
}

Value* Arithmetic::shift(Instruction::BinaryOps direction, Value* value, unsigned count) {
  return binary(direction, value, number(value->getType(), APInt(kHalfBits, count)));
}

Value* Arithmetic::compare(CmpInst::Predicate predicate, Value* left, Value* right) {
  if (!left->getType()->isVectorTy()) {
    return builder_.CreateICmp(predicate, left, right);
  }
  const Halves first = split(left);
  const Halves second = split(right);
  Value* tied = builder_.CreateICmpEQ(first.high, second.high);
  Value* by_low =
      builder_.CreateICmp(ICmpInst::getUnsignedPredicate(predicate), first.low, second.low);
  return builder_.CreateSelect(tied, by_low,
                               builder_.CreateICmp(predicate, first.high, second.high));
}

Value* Arithmetic::resize(Value* value, Type* type, bool is_signed) {
  if (value->getType() == type) {
    return value;
  }
  if (!type->isVectorTy()) {
    return builder_.CreateIntCast(value->getType()->isVectorTy() ? split(value).low : value, type,
                                  is_signed);
  }
  Value* low = builder_.CreateIntCast(value, builder_.getInt64Ty(), is_signed);
  return join({low, is_signed ? builder_.CreateAShr(low, kHalfBits - 1) : builder_.getInt64(0)});
}

Arithmetic::Halves Arithmetic::split(Value* value) {
  return {builder_.CreateExtractElement(value, builder_.getInt32(0)),
          builder_.CreateExtractElement(value, builder_.getInt32(1))};
}

Value* Arithmetic::join(Halves halves) {
  Value* whole = Constant::getNullValue(holder_for(builder_.getContext(), 2 * kHalfBits));
  whole = builder_.CreateInsertElement(whole, halves.low, builder_.getInt32(0));
  return builder_.CreateInsertElement(whole, halves.high, builder_.getInt32(1));
}

Arithmetic::Halves Arithmetic::add(Halves left, Halves right) {
  Value* low = builder_.CreateAdd(left.low, right.low);
  Value* carry = builder_.CreateZExt(builder_.CreateICmpULT(low, left.low), low->getType());
  return {low, builder_.CreateAdd(builder_.CreateAdd(left.high, right.high), carry)};
}

Arithmetic::Halves Arithmetic::subtract(Halves left, Halves right) {
  Value* low = builder_.CreateSub(left.low, right.low);
  Value* borrow = builder_.CreateZExt(builder_.CreateICmpULT(left.low, right.low), low->getType());
  return {low, builder_.CreateSub(builder_.CreateSub(left.high, right.high), borrow)};
}

Arithmetic::Halves Arithmetic::multiply(Halves left, Halves right) {
  Value* high = call_builtin(builder_, "ocl_u_mul_hi", left.low->getType(), {left.low, right.low});
  high = builder_.CreateAdd(builder_.CreateMul(left.low, right.high), high);
  high = builder_.CreateAdd(builder_.CreateMul(left.high, right.low), high);
  return {builder_.CreateMul(left.low, right.low), high};
}

// Bits leave one half, the source, for the other.
Arithmetic::Halves Arithmetic::shift(Instruction::BinaryOps direction, Halves value, Value* count) {
  const bool left = direction == Instruction::Shl;
  const auto forwards = left ? Instruction::Shl : Instruction::LShr;
  const auto backwards = left ? Instruction::LShr : Instruction::Shl;
  Value* source = left ? value.low : value.high;
  Value* target = left ? value.high : value.low;

  Value* steps = builder_.CreateAnd(count, kHalfBits - 1);
  // In two moves, since no shift may be by all 64 bits.
  Value* crossing = builder_.CreateBinOp(backwards, source, builder_.getInt64(1));
  crossing = builder_.CreateBinOp(backwards, crossing, builder_.CreateXor(steps, kHalfBits - 1));
  Value* filler = direction == Instruction::AShr ? builder_.CreateAShr(source, kHalfBits - 1)
                                                 : builder_.getInt64(0);
  Value* moved = builder_.CreateBinOp(direction, source, steps);
  Value* merged = builder_.CreateOr(builder_.CreateBinOp(forwards, target, steps), crossing);

  Value* is_short = builder_.CreateICmpEQ(steps, count);
  source = builder_.CreateSelect(is_short, moved, filler);
  target = builder_.CreateSelect(is_short, merged, moved);
  return left ? Halves{source, target} : Halves{target, source};
}

}  // namespace gantry::passes
