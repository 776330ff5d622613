// Small tools for LLVM's IR, which any pass may use.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <optional>
#include <string>
#include <vector>

#include "support/status.h"

namespace gantry::passes {

// The address space of a team's own memory, which has this number on every GPU.
constexpr unsigned kSharedSpace = 3;
// On Intel and the CPU, the function that gives the part of that memory which the launch has sized.
constexpr const char* kDynamicShared = "__gantry_dynamic_shared";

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

// Those that a call of `root` may run: all that are reachable, and behind an indirect call any
// whose address is taken. A function that `stops` accepts is included, but not entered.
FunctionSet runnable_from(llvm::Function& root,
                          llvm::function_ref<bool(const llvm::Function&)> stops = nullptr);
// The functions that may run one which `is_wanted` accepts, and those themselves.
FunctionSet leading_to(llvm::Module& module, llvm::function_ref<bool(llvm::Function&)> is_wanted);
bool may_be_called_indirectly(const llvm::Function& function);

// Empty if it is no direct call.
llvm::StringRef callee_name(const llvm::Value& value);
// The calls of the functions whose names start so.
std::vector<llvm::CallInst*> calls_named(llvm::Module& module, llvm::StringRef prefix);
// The uses of a pointer, and of those that are computed from it, as the address of a load, a store
// or an atomic operation, or as a call's argument. Empty if the pointer may go anywhere else.
std::optional<std::vector<llvm::Use*>> accesses_through(llvm::Value& pointer);
// Whether the pointer is sure to point into the thread's own stack.
bool is_on_stack(const llvm::Value* pointer);

bool is_recursive(llvm::Function& function);

// Has a function that was compiled at -O0 optimised like any other.
void allow_optimization(llvm::Function& function);
// Has LLVM's always-inline pass inline the function, even if it was compiled at -O0.
void inline_always(llvm::Function& function);

// For a function that has been given a call of the runtime after the optimiser studied it.
void forget_inferred_effects(llvm::Function& function);

// After a change of control flow, moves to the stack each value that no longer dominates its uses.
void spill_undominated_values(llvm::Function& function);

// Erases `instruction`. `value` may be null if nothing uses the result.
void replace(llvm::Instruction* instruction, llvm::Value* value);

// Gives an instruction a new operand, which `make` builds just where that operand is needed.
void replace_use(llvm::Use& use, llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> make);

// A variable of the function that `builder` is in.
llvm::AllocaInst* make_local(llvm::IRBuilder<>& builder, llvm::Type* type);
// Has the function use a copy of the object that a parameter stands for, such as a `byval` one.
// A result is copied back at each return.
void copy_to_local(llvm::Argument& parameter);
// Leaves in the entry block nothing but the function's locals, and gives the block that follows.
llvm::BasicBlock* split_off_locals(llvm::Function& function);

// An internal function with an empty first block, for the same chip as `model`.
llvm::Function* make_function(llvm::Function& model, const llvm::Twine& name, llvm::Type* result,
                              llvm::ArrayRef<llvm::Type*> parameters);

// Declares the device runtime's function, by the types that are given, and calls it.
llvm::CallInst* call_runtime(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments = {});
// The same for one that gives 0 or 1. The result is an i1.
llvm::Value* ask_runtime(llvm::IRBuilder<>& builder, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value*> arguments = {});

// A function of another type, which takes over the name, the attributes and the body. The caller
// replaces the old function and its parameters, which are still in use.
llvm::Function* move_body(llvm::Function& function, llvm::FunctionType* type);
// Moves the body, name and uses of `function` to a new one with a further parameter.
llvm::Function* append_parameter(llvm::Function& function, llvm::Type* type,
                                 llvm::Type* new_result = nullptr);
// Replaces a call of such a function with one that has an argument for that parameter.
llvm::CallInst* append_argument(llvm::CallInst* call, llvm::Value* argument);

// For messages: "'area(double)'", or "the target region in 'main' at line 12".
std::string describe(const llvm::GlobalValue& symbol);

}  // namespace gantry::passes
