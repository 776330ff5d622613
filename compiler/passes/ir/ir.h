// Small tools for LLVM's IR, which any pass may use.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <string>
#include <vector>

#include "support/status.h"

namespace gantry::passes {

// The address space of a team's own memory, which has this number on every GPU.
constexpr unsigned kSharedSpace = 3;

using FunctionSet = llvm::SmallPtrSet<llvm::Function*, 32>;

// A snapshot, so that the caller may add and erase instructions as it goes.
template <class Kind = llvm::Instruction>
std::vector<Kind*> all(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) {
      found.push_back(match);
    }
  }
  return found;
}

template <class Kind = llvm::Instruction>
std::vector<Kind*> all(llvm::Module& module) {
  std::vector<Kind*> found;
  for (llvm::Function& function : module) {
    llvm::append_range(found, all<Kind>(function));
  }
  return found;
}

bool is_kernel(const llvm::Function& function);
// Those that the module defines.
std::vector<llvm::Function*> kernels(llvm::Module& module);

// The direct calls of a function, which may be null.
std::vector<llvm::CallInst*> calls_of(llvm::Function* function);

// The functions that `root` calls or takes the address of, at any depth, and `root` itself.
FunctionSet reachable_from(llvm::Function& root);

bool is_recursive(llvm::Function& function);

// Has LLVM's always-inline pass inline the function, even if it was compiled at -O0.
void inline_always(llvm::Function& function);

// After a change of control flow, moves to the stack each value that no longer dominates its uses.
void spill_undominated_values(llvm::Function& function);

// Erases `instruction`. `value` may be null if nothing uses the result.
void replace(llvm::Instruction* instruction, llvm::Value* value);

// A variable of the function that `builder` is in.
llvm::AllocaInst* make_local(llvm::IRBuilder<>& builder, llvm::Type* type);

// Moves the body, name and uses of `function` to a new one with a further parameter.
llvm::Function* append_parameter(llvm::Function& function, llvm::Type* type);

// For messages: "'area(double)'", or "the target region in 'main' at line 12".
std::string describe(const llvm::GlobalValue& symbol);

}  // namespace gantry::passes
