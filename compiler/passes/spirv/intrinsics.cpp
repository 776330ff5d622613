// The intrinsics that LLVM's SPIR-V back end lacks or gets wrong.
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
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

// Null if it is no such intrinsic.
Value* expand_maths(IRBuilder<>& builder, IntrinsicInst& call) {
  Value* x = call.getArgOperand(0);
  Type* real = x->getType();
  auto apply = [&](Intrinsic::ID function) { return builder.CreateUnaryIntrinsic(function, x); };
  switch (call.getIntrinsicID()) {
    case Intrinsic::canonicalize:
      return x;
    case Intrinsic::exp10:
      return call_builtin(builder, "ocl_exp10", real, {x});
    case Intrinsic::ldexp:
      return call_builtin(builder, "ocl_ldexp", real, {x, call.getArgOperand(1)});
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return builder.CreateFPToSI(apply(Intrinsic::rint), call.getType());
    case Intrinsic::minimumnum:
      return builder.CreateMinNum(x, call.getArgOperand(1));
    case Intrinsic::maximumnum:
      return builder.CreateMaxNum(x, call.getArgOperand(1));
    case Intrinsic::sincos: {
      Value* sine = apply(Intrinsic::sin);
      return make_pair(builder, call.getType(), sine, apply(Intrinsic::cos));
    }
    case Intrinsic::modf: {
      Value* whole = apply(Intrinsic::trunc);
      Value* rest = builder.CreateFSub(x, whole);
      // An infinity is whole too.
      rest = builder.CreateSelect(builder.CreateFCmpOEQ(x, whole), ConstantFP::getZero(real), rest);
      return make_pair(builder, call.getType(), builder.CreateCopySign(rest, x), whole);
    }
    case Intrinsic::frexp: {
      Value* exponent = builder.CreateAdd(
          call_builtin(builder, "ocl_ilogb", builder.getInt32Ty(), {x}), builder.getInt32(1));
      Value* is_plain = builder.createIsFPClass(x, fcNormal | fcSubnormal);
      exponent = builder.CreateSelect(is_plain, exponent, builder.getInt32(0));
      Value* fraction = call_builtin(builder, "ocl_ldexp", real, {x, builder.CreateNeg(exponent)});
      return make_pair(builder, call.getType(), fraction, exponent);
    }
    default:
      return nullptr;
  }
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
      return call.arg_empty() ? nullptr : expand_maths(builder, call);
  }
}

bool is_only_a_hint(const CallInst& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    return assembly->getAsmString().empty() && call.use_empty();
  }
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  return intrinsic != nullptr && call.use_empty() &&
         (intrinsic->isAssumeLikeIntrinsic() ||
          is_contained({Intrinsic::prefetch, Intrinsic::debugtrap}, call.getIntrinsicID()));
}

// Leaves only those that the back end handles. It takes the flat form.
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
GANTRY_PASS("lower-intrinsics", lower_intrinsics);

}  // namespace
}  // namespace gantry::passes
