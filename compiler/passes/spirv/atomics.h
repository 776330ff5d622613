// Atomics and fences. Left to itself, the back end makes atomic loads and stores plain ones, and
// its orderings name no kind of memory, so they order nothing.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Leaves only SPIR-V's own operations, on integers of 32 and 64 bits. Address spaces must have
// been assigned.
Status lower_atomics(llvm::Function& function);

}  // namespace gantry::spirv
