// Rewrites the instructions that LLVM's SPIR-V back end lacks or gets wrong.
#pragma once

#include "utils/spirv-link/ir.h"

namespace gantry::spirv {

// Leaves only the intrinsics that the back end handles. It takes the flat form.
void lower_intrinsics(llvm::Module& module);

// SPIR-V's pointers have types, which the back end guesses. It guesses well once every address is
// computed in bytes, and memory holds only numbers. Address spaces must have been assigned.
void simplify_memory_accesses(llvm::Module& module);

// Answers the runtime's questions about locals. Address spaces must have been assigned.
void lower_stack_queries(llvm::Module& module);

}  // namespace gantry::spirv
