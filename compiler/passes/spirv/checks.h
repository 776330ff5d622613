// Refuses, in the program's own terms, what would otherwise crash the back end or run wrongly.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Clang 22's optimiser deletes the code of kernels for this target, so it must not have run.
Status check_unoptimized(llvm::Module& object);

// For the optimised program, before the runtime is in it.
Status check_not_emptied(llvm::Module& program);

// For the whole program, once it is optimised and what is unused has gone.
Status check_supported(llvm::Module& module);

}  // namespace gantry::spirv
