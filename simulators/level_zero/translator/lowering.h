// The steps that turn the IR of a SPIR-V module into IR for this CPU, in the order that they run.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <string>

#include "simulators/level_zero/abi.h"
#include "support/status.h"

namespace gantry::sim::ze {

using Builder = llvm::IRBuilder<>;

// Fails if the module imports anything but built-ins, or needs more private memory than there is.
Status check_module(const llvm::Module& module);
// Sends loads and stores through the driver, and makes nothing else able to crash or hang the CPU.
void guard_instructions(llvm::Module& module);
// A built-in that is not known stays an import, which the driver then refuses by name.
void lower_builtins(llvm::Module& module);
// Moves the variables out to simulated memory, and adds the abi::Module.
void describe_module(llvm::Module& module);

// ---- What the steps share -----------------------------------------------------------------------

// A call of a built-in: `name` is "AtomicIAdd" for __spirv_AtomicIAdd.
struct Builtin {
  llvm::CallInst& call;
  llvm::StringRef name;
  Builder& builder;

  llvm::Value* operator[](unsigned index) const { return call.getArgOperand(index); }
};

// Empty if the function is not a built-in.
std::string builtin_name(const llvm::Function& function);

// Each gives what replaces the call, or null if the built-in is not one of its own.
llvm::Value* lower_opencl(const Builtin& builtin);
llvm::Value* lower_collective(const Builtin& builtin);

llvm::Value* call_driver(Builder& builder, const llvm::Twine& name, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> arguments = {});
llvm::Value* read_variable(Builder& builder, llvm::StringRef name);
// Where the bytes at a device's `pointer` really are.
llvm::Value* reach(Builder& builder, llvm::Value* pointer, llvm::Value* bytes, abi::Access access);
llvm::Value* reach(Builder& builder, llvm::Value* pointer, llvm::Type* type, abi::Access access);

// Room on the stack, taken once however often the code runs.
llvm::Value* scratch(Builder& builder, llvm::Type* type);
llvm::Value* spill_words(Builder& builder, llvm::ArrayRef<llvm::Value*> words);
// A scalar in 64 bits, and back. A real travels as a double.
llvm::Value* to_word(Builder& builder, llvm::Value* value, bool is_signed = false);
llvm::Value* from_word(Builder& builder, llvm::Value* word, llvm::Type* type);

// Gives a value of `type`. If that is a vector, `scalar` is called for each of its elements.
llvm::Value* per_element(Builder& builder, llvm::Type* type,
                         llvm::function_ref<llvm::Value*(unsigned index)> scalar);
// A scalar is each of its own elements.
llvm::Value* element(Builder& builder, llvm::Value* value, unsigned index);

}  // namespace gantry::sim::ze
