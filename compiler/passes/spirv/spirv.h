// What the passes for SPIR-V share.
//
// Most of them work on the flat form. Clang 22 mixes SPIR-V's address spaces up: reduction
// callbacks take private pointers to global memory, shared locals are cast to private, and virtual
// tables cast code to data. The flat form forgets all that. It has one kind of pointer, as NVPTX
// has, and only work-group variables keep their own space.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// How LLVM's SPIR-V back end numbers the address spaces, besides kSharedSpace.
constexpr unsigned kPrivateSpace = 0;
constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kGenericSpace = 4;

// The three steps that make the flat form, of a program or of the device runtime.
std::unique_ptr<llvm::Module> flatten_address_spaces(llvm::Module& module);
// Gives each variadic function a last parameter that points to its further arguments.
void lower_variadic_calls(llvm::Module& module);
// Gives functions the attributes that clang would for another GPU, and takes away those of -O0.
void prepare_functions(llvm::Module& module);

// link-flat-runtime puts this attribute on the device runtime's functions.
constexpr const char* kRuntimeAttribute = "gantry-runtime";

// lower-recursion puts this metadata on a stack. It holds the size of the largest frame, and is the
// same node in every copy that inlining makes.
constexpr const char* kStackMark = "gantry.stack";

// Calls __spirv_NAME, which the back end turns into an instruction.
llvm::CallInst* call_builtin(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments);

// An array of integers with this size, whose elements are as wide as the alignment allows.
llvm::ArrayType* plain_storage(llvm::LLVMContext& context, uint64_t bytes, llvm::Align alignment);

// Refuses a function that has a local of no fixed size.
Status check_locals(llvm::Function& function);

// What the program does that this target cannot, as in refuse(f, "uses inline assembly").
Status refuse(const llvm::GlobalValue& culprit, std::string_view deed,
              std::string_view way_round = {});

}  // namespace gantry::passes
