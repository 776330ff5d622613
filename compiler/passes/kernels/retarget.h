// What the lowerings for the CPU and for SPIR-V have in common.
//
// Both start from IR for an NVIDIA GPU. Only there does clang give a kernel the type of a plain
// function, one parameter for each of the source's, and pointers that reach all memory.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// Zero if the kernel has no __launch_bounds__, or was compiled for AMD, whose images record them.
uint32_t launch_bound(const llvm::Function& kernel);

// Frees a kernel's name for the function that is to call it.
void make_plain_function(llvm::Function& kernel);

// Has each function that uses a __shared__ variable compute its address, once, with `address`.
// Then erases the variable.
void replace_shared_variable(llvm::GlobalVariable& variable,
                             llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> address);

}  // namespace gantry::passes
