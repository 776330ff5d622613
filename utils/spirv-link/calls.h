// Rewrites the kinds of call that SPIR-V lacks. All of these work on a whole program, in flat form.
#pragma once

#include "utils/spirv-link/ir.h"

namespace gantry::spirv {

// Gives each variadic function a last parameter that points to its further arguments.
void lower_variadic_calls(llvm::Module& module);

// Has callees copy the structures that they take by value.
void lower_by_value_parameters(llvm::Module& module);

// Marks the functions through which a team's workers enter parallel regions. Call it while the
// calls of the OpenMP runtime are still there to see.
void mark_region_wrappers(llvm::Module& module);

// Makes the address of a function a number, and an indirect call a choice among direct ones.
// Function pointers are an extension in SPIR-V, and the back end cannot put them in a table.
void lower_function_pointers(llvm::Module& module);

}  // namespace gantry::spirv
