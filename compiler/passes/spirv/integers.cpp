// Integers of widths that SPIR-V lacks, such as those of bit-fields, of narrowed switches, and of
// the closed form of a loop's sum.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/arithmetic.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool is_odd(Type* type) {
  return type->isIntegerTy() && !is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
}

bool touches_odd(const Instruction& instruction) {
  return is_odd(instruction.getType()) ||
         any_of(instruction.operands(), [](Value* operand) { return is_odd(operand->getType()); });
}

Type* widened(Type* type) {
  return is_odd(type) ? holder_for(type->getContext(), type->getIntegerBitWidth()) : type;
}

// Each odd value gets a wider twin, whose upper bits are zero.
class Widener {
 public:
  explicit Widener(Function& function)
      : function_(function), builder_(function.getContext()), arithmetic_(builder_) {}

  Status run() {
    std::vector<Instruction*> old;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_)) {
      copy_if(make_pointer_range(*block), std::back_inserter(old),
              [](Instruction* instruction) { return touches_odd(*instruction); });
    }
    for (Instruction* instruction : old) {
      GANTRY_TRY(check(*instruction));
      builder_.SetInsertPoint(instruction);
      Value* twin = rebuild(*instruction);
      if (twin == nullptr) {
        return refuse(function_,
                      fmt::format("applies '{}' to an integer of over 64 bits or of unusual width",
                                  instruction->getOpcodeName()));
      }
      twins_[instruction] = twin;
    }
    for (Instruction* instruction : old) {
      if (auto* phi = dyn_cast<PHINode>(instruction)) {
        for (auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
          cast<PHINode>(twins_[phi])->addIncoming(zero_extended(value), block);
        }
      }
    }
    for (Instruction* instruction : old) {
      Type* type = instruction->getType();
      replace(instruction, is_odd(type) ? PoisonValue::get(type) : twins_[instruction]);
    }
    return {};
  }

 private:
  Status check(Instruction& instruction) const {
    auto unfit = [](Value* value) {
      return is_odd(value->getType()) &&
             (value->getType()->getIntegerBitWidth() > 2 * kHalfBits || isa<Argument>(value));
    };
    if (unfit(&instruction) || any_of(instruction.operands(), unfit)) {
      return refuse(function_, "has an integer of over 128 bits, or a parameter of unusual width");
    }
    return {};
  }

  Value* zero_extended(Value* value) {
    if (!is_odd(value->getType())) {
      return value;
    }
    Type* type = widened(value->getType());
    if (auto* constant = dyn_cast<ConstantInt>(value)) {
      return Arithmetic::number(type, constant->getValue());
    }
    return isa<Constant>(value) ? Constant::getNullValue(type) : twins_[value];
  }

  Value* extended(Value* value, bool is_signed) {
    Value* twin = zero_extended(value);
    if (!is_signed || !is_odd(value->getType())) {
      return twin;
    }
    const unsigned spare =
        twin->getType()->getPrimitiveSizeInBits() - value->getType()->getIntegerBitWidth();
    return arithmetic_.shift(Instruction::AShr, arithmetic_.shift(Instruction::Shl, twin, spare),
                             spare);
  }

  Value* masked(Value* value, Type* type) {
    if (value == nullptr || !is_odd(type)) {
      return value;
    }
    return builder_.CreateAnd(
        value, Arithmetic::number(value->getType(), cast<IntegerType>(type)->getMask()));
  }

  Value* byte_address(Instruction& access, unsigned index) {
    return builder_.CreatePtrAdd(getLoadStorePointerOperand(&access), builder_.getInt64(index));
  }

  static unsigned bytes_of(Type* type) { return divideCeil(type->getIntegerBitWidth(), CHAR_BIT); }

  // A wider access would touch the neighbours.
  Value* load_bytes(LoadInst& load) {
    Type* type = widened(load.getType());
    Value* sum = Constant::getNullValue(type);
    for (unsigned i = 0; i < bytes_of(load.getType()); ++i) {
      Value* byte = builder_.CreateLoad(builder_.getInt8Ty(), byte_address(load, i));
      byte =
          arithmetic_.shift(Instruction::Shl, arithmetic_.resize(byte, type, false), i * CHAR_BIT);
      sum = builder_.CreateOr(byte, sum);
    }
    return masked(sum, load.getType());
  }

  Value* store_bytes(StoreInst& store) {
    Value* value = zero_extended(store.getValueOperand());
    for (unsigned i = 0; i < bytes_of(store.getValueOperand()->getType()); ++i) {
      Value* rest = arithmetic_.shift(Instruction::LShr, value, i * CHAR_BIT);
      builder_.CreateStore(arithmetic_.resize(rest, builder_.getInt8Ty(), false),
                           byte_address(store, i));
    }
    return value;
  }

  Value* rebuild_switch(SwitchInst& old) {
    if (widened(old.getCondition()->getType())->isVectorTy()) {
      return nullptr;
    }
    SwitchInst* twin =
        builder_.CreateSwitch(zero_extended(old.getCondition()), old.getDefaultDest());
    for (const auto& choice : old.cases()) {
      twin->addCase(cast<ConstantInt>(zero_extended(choice.getCaseValue())),
                    choice.getCaseSuccessor());
    }
    return twin;
  }

  Value* rebuild_cast(CastInst& old) {
    const bool from_signed = isa<SExtInst, SIToFPInst>(old);
    Value* source = extended(old.getOperand(0), from_signed);
    Type* type = widened(old.getType());
    if (isa<TruncInst, ZExtInst, SExtInst>(old)) {
      return masked(arithmetic_.resize(source, type, from_signed), old.getType());
    }
    if (isa<BitCastInst>(old) || source->getType()->isVectorTy() || type->isVectorTy()) {
      return nullptr;
    }
    return masked(builder_.CreateCast(old.getOpcode(), source, type), old.getType());
  }

  // SPIR-V 1.3 wants a condition for each element.
  Value* select(Value* condition, Value* first, Value* second) {
    if (first->getType()->isVectorTy()) {
      condition = builder_.CreateVectorSplat(2, condition);
    }
    return builder_.CreateSelect(condition, first, second);
  }

  // Null if there is no rule for it.
  Value* rebuild(Instruction& old) {
    auto operand = [&](unsigned index, bool is_signed = false) {
      return extended(old.getOperand(index), is_signed);
    };
    if (auto* binary = dyn_cast<BinaryOperator>(&old)) {
      const bool divides = is_contained({Instruction::SDiv, Instruction::SRem}, old.getOpcode());
      Value* left = operand(0, divides || old.isArithmeticShift());
      return masked(arithmetic_.binary(binary->getOpcode(), left, operand(1, divides)),
                    old.getType());
    }
    if (auto* compare = dyn_cast<ICmpInst>(&old)) {
      Value* left = operand(0, compare->isSigned());
      return arithmetic_.compare(compare->getPredicate(), left, operand(1, compare->isSigned()));
    }
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&old)) {
      Value* left = operand(0, extreme->isSigned());
      Value* right = operand(1, extreme->isSigned());
      Value* is_left = arithmetic_.compare(extreme->getPredicate(), left, right);
      return select(is_left, operand(0), operand(1));
    }
    switch (old.getOpcode()) {
      case Instruction::Select:
        return select(operand(0), operand(1), operand(2));
      case Instruction::Freeze:
        return operand(0);
      case Instruction::PHI:
        return builder_.CreatePHI(widened(old.getType()), 0);
      case Instruction::Load:
        return load_bytes(cast<LoadInst>(old));
      case Instruction::Store:
        return store_bytes(cast<StoreInst>(old));
      case Instruction::Switch:
        return rebuild_switch(cast<SwitchInst>(old));
      default:
        return old.isCast() ? rebuild_cast(cast<CastInst>(old)) : nullptr;
    }
  }

  Function& function_;
  IRBuilder<> builder_;
  Arithmetic arithmetic_;
  DenseMap<Value*, Value*> twins_;
};

// Computes them in the next width that SPIR-V has. The back end would do so too, but without
// clearing the bits above. It must follow the last optimisation, with no unreachable block left.
Status widen_odd_integers(Module& module) {
  for (Function& function : module) {
    GANTRY_TRY(function.isDeclaration() ? Status() : Widener(function).run());
  }
  return {};
}
GANTRY_PASS("widen-odd-integers", widen_odd_integers);

}  // namespace
}  // namespace gantry::passes
