// A module's variables: which ones the host can look up, and how they get their first values.
// Both steps work on a whole program, in flat form.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Gathers constructors and destructors into the kernels __gantry_construct and __gantry_destruct,
// which the plugin runs with one thread. Either may be absent.
void lower_constructors(llvm::Module& module);

// Turns every initialiser into plain numbers, and has __gantry_construct store the addresses that
// were in them. The back end writes invalid SPIR-V for an address in an initialiser.
void lower_initializers(llvm::Module& module);

// An array of integers with this size, whose elements are as wide as the alignment allows.
llvm::ArrayType* plain_storage(llvm::LLVMContext& context, uint64_t bytes, llvm::Align alignment);

}  // namespace gantry::spirv
