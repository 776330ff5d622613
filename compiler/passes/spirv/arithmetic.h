// Integer operations on the widths that SPIR-V has, and on 128 bits held in a vector of two halves.
#pragma once

#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {

constexpr unsigned kHalfBits = 64;

// The narrowest of those types that has room for `bits`, which is at most 128.
llvm::Type* holder_for(llvm::LLVMContext& context, unsigned bits);

class Arithmetic {
 public:
  explicit Arithmetic(llvm::IRBuilder<>& builder) : builder_(builder) {}

  static llvm::Constant* number(llvm::Type* type, const llvm::APInt& value);

  // Null for a division of 128 bits.
  llvm::Value* binary(llvm::Instruction::BinaryOps operation, llvm::Value* left,
                      llvm::Value* right);
  llvm::Value* shift(llvm::Instruction::BinaryOps direction, llvm::Value* value, unsigned count);
  llvm::Value* compare(llvm::CmpInst::Predicate predicate, llvm::Value* left, llvm::Value* right);
  llvm::Value* resize(llvm::Value* value, llvm::Type* type, bool is_signed);

 private:
  struct Halves {
    llvm::Value* low;
    llvm::Value* high;
  };

  Halves split(llvm::Value* value);
  llvm::Value* join(Halves halves);
  Halves add(Halves left, Halves right);
  Halves subtract(Halves left, Halves right);
  Halves multiply(Halves left, Halves right);
  Halves shift(llvm::Instruction::BinaryOps direction, Halves value, llvm::Value* count);

  llvm::IRBuilder<>& builder_;
};

}  // namespace gantry::passes
