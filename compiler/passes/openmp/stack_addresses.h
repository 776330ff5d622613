// On AMD's GPUs the stack has an address space of its own, which every address within a local has
// too. This is what it takes to put a local somewhere else all the same.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// Erases the local. Its uses get the generic pointer `place`.
void move_local(llvm::AllocaInst& local, llvm::Value* place);

// Whether `move_local` made it, for a call that needs its result or its argument on the stack.
bool is_copy_for_call(const llvm::AllocaInst& local);

// Whether it computes an address within the same object as its operand.
bool derives_address(const llvm::User* user);

}  // namespace gantry::passes
