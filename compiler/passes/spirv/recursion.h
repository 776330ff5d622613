// A barrier has to be inlined into its kernel, so a function that reaches one cannot call itself.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// The runtime's function that reports a recursion too deep. keep-recursion-report has it linked.
constexpr const char* kRecursionReport = "__gantry_stop_recursion";

// Turns the function's calls of itself into jumps, and each local into an array with an element for
// each level. Past the last level it calls `report`, and traps.
void make_iterative(llvm::Function& function, llvm::Function& report);

}  // namespace gantry::passes
