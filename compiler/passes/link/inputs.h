// Merges a job's IR into one module. A member of an archive is taken if it defines a symbol that is
// wanted, whatever the order of the inputs.
#pragma once

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {

// Sets the unit's module, which stays null if there is nothing to compile, and adds to its required
// symbols. The result has no code yet.
Result<Output> link_inputs(Unit& unit, llvm::LLVMContext& context);

}  // namespace gantry::passes
