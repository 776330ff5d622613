// Keeps the debug information of code that moves to a new function. Without -g, nothing happens.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

// Says that the variables at `original` are at `address` too.
void show_to_debugger(Code& code, Value original, Value address);
// For a function whose code, and so its variables, have come from `source`.
void give_own_scope(LLVM::LLVMFuncOp function, LLVM::LLVMFuncOp source);

}  // namespace gantry::flang
