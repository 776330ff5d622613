// Which parts of a kernel all the threads of a block run together.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// The blocks that some threads may run without the others, or more often than they do. A thread
// that is on its way to a trap is not counted, since that ends the kernel.
//
// LLVM's own analysis needs the target's help, which SPIR-V does not give, and NVIDIA's takes most
// loads for divergent. Here threads that load one address get one value, or else they race.
llvm::SmallPtrSet<llvm::BasicBlock*, 32> divergent_blocks(llvm::Function& kernel);

}  // namespace gantry::passes
