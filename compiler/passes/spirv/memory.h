// Locals, addresses, loads and stores, in the form that LLVM's SPIR-V back end gets right.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// SPIR-V's pointers have types, which the back end guesses. It guesses well once every address is
// computed in bytes, and memory holds only numbers. Address spaces must have been assigned.
void simplify_memory_accesses(llvm::Module& module);

// Tells the runtime the size of the largest local.
void lower_stack_queries(llvm::Module& module);

}  // namespace gantry::spirv
