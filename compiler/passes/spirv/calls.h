// Rewrites the kinds of call that SPIR-V lacks. All of these work on a whole program, in flat form.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Gives each variadic function a last parameter that points to its further arguments.
void lower_variadic_calls(llvm::Module& module);

// Has callees copy the structures that they take by value. A kernel is given its copy.
void lower_by_value_parameters(llvm::Module& module);

// The runtime calls a parallel region or a task only below the function that starts it. These two
// steps let lower_function_pointers use that, without which every kernel would seem to run every
// region, and tasks would all seem recursive. The first comes before the two are linked.
void mark_callbacks(llvm::Module& program, llvm::Module& runtime);
void inline_callers_of_callbacks(llvm::Module& module);
bool is_callback(const llvm::Function& function);

// Makes the address of a function a number, and an indirect call a choice among direct ones.
// Function pointers are an extension in SPIR-V, and the back end cannot put them in a table.
void lower_function_pointers(llvm::Module& module);

}  // namespace gantry::spirv
