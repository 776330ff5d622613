// What the lowerings for the CPU and for SPIR-V have in common.
//
// Both start from IR for an NVIDIA GPU. Only there does clang give a kernel the type of a plain
// function, one parameter for each of the source's, and pointers that reach all memory.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/passes/kernels/exports.h"

namespace gantry::lower {

// `passes` is as for opt. No target's costs or library are assumed.
Status run_passes(llvm::Module& module, const char* passes);

// Makes the module one for `triple`, or refuses it if it holds NVIDIA's own instructions.
Status leave_nvidia(llvm::Module& module, const std::string& triple);

void inline_always(llvm::Function& function);

// Frees a kernel's name for the function that is to call it.
void make_plain_function(llvm::Function& kernel);

// Has each function that uses a __shared__ variable compute its address, once, with `address`.
// Then erases the variable.
void replace_shared_variable(llvm::GlobalVariable& variable,
                             llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> address);

// Points every `extern __shared__` array at what __gantry_dynamic_shared() gives.
void lower_dynamic_shared_memory(llvm::Module& module);

}  // namespace gantry::lower
