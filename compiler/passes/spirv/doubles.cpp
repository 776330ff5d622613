// Many of Intel's GPUs have no double precision, and their driver refuses a module that so much as
// names the type. C makes a double of every float that printf is given, so a module that only
// widens and moves doubles handles them as integers instead.
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool is_double(const Value* value) {
  return value->getType()->isDoubleTy();
}

bool touches_double(const Instruction* instruction) {
  auto holds_double = [](const Value* value) {
    return is_double(value) || any_of(value->getType()->subtypes(), std::mem_fn(&Type::isDoubleTy));
  };
  return holds_double(instruction) || any_of(instruction->operand_values(), holds_double);
}

bool only_widens_or_moves(const Instruction* instruction) {
  auto is_plain = [](const Value* value) {
    return value->getType()->getNumContainedTypes() == 0 &&
           !(is_double(value) && isa<Argument>(value));
  };
  return isa<FPExtInst, LoadInst, StoreInst, BitCastInst, SelectInst, PHINode>(instruction) &&
         is_plain(instruction) && all_of(instruction->operand_values(), is_plain);
}

// The bits of the double that has the value of this float.
Value* widen(IRBuilder<>& builder, Value* single) {
  constexpr unsigned kFractionBits = 23;
  constexpr unsigned kWideFractionBits = 52;
  constexpr uint64_t kInfinity = 0x7f800000;
  constexpr uint64_t kSign = 0x80000000;
  constexpr uint64_t kAddedBias = 1023 - 127;
  constexpr uint64_t kAddedToInfinity = 2047 - 255;
  Type* wide = builder.getInt64Ty();
  Value* bits = builder.CreateZExt(builder.CreateBitCast(single, builder.getInt32Ty()), wide);
  Value* magnitude = builder.CreateAnd(bits, kSign - 1);

  // A subnormal float is a normal double, so its leading bit moves up to the exponent's lowest.
  Value* zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, magnitude, builder.getFalse());
  Value* zeros_of_least_normal = builder.getInt64(63 - kFractionBits);
  Value* shift = builder.CreateSub(
      builder.CreateBinaryIntrinsic(Intrinsic::umax, zeros, zeros_of_least_normal),
      zeros_of_least_normal);
  Value* is_finite = builder.CreateICmpULT(magnitude, builder.getInt64(kInfinity));
  Value* added =
      builder.CreateSelect(is_finite, builder.CreateSub(builder.getInt64(kAddedBias), shift),
                           builder.getInt64(kAddedToInfinity));
  Value* moved =
      builder.CreateShl(builder.CreateShl(magnitude, shift), kWideFractionBits - kFractionBits);
  Value* result = builder.CreateAdd(moved, builder.CreateShl(added, kWideFractionBits));
  result = builder.CreateSelect(builder.CreateIsNull(magnitude), magnitude, result);
  return builder.CreateOr(result, builder.CreateShl(builder.CreateAnd(bits, kSign), 32));
}

// It takes the flat form.
void avoid_doubles(Module& module) {
  std::vector<Instruction*> users = all(module);
  std::erase_if(users, std::not_fn(touches_double));
  if (!all_of(users, only_widens_or_moves)) {
    return;
  }
  Type* wide = Type::getInt64Ty(module.getContext());
  for (Instruction* user : users) {
    for (Use& use : user->operands()) {
      if (auto* constant = dyn_cast<Constant>(use); constant != nullptr && is_double(constant)) {
        use.set(ConstantExpr::getBitCast(constant, wide));
      }
    }
    if (is_double(user)) {
      user->clearSubclassOptionalData();  // the flags of fast maths
      user->mutateType(wide);
    }
  }
  for (Instruction* user : users) {
    IRBuilder<> builder(user);
    if (isa<FPExtInst>(user)) {
      replace(user, widen(builder, builder.CreateFPExt(user->getOperand(0), builder.getFloatTy())));
    } else if (isa<BitCastInst>(user)) {
      replace(user, user->getOperand(0));
    }
  }
}
GANTRY_PASS("avoid-doubles", avoid_doubles);

}  // namespace
}  // namespace gantry::passes
