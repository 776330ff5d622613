// Lifts the vendors' limits on the size of a kernel's arguments.
#pragma once

#include "compiler/passes/kernels/exports.h"

namespace gantry::lower {

// Until a kernel's parameters fit in `most_bytes`, its largest structure becomes a pointer to a
// copy in device memory. The manifest says which, and the launch makes the copy.
void pass_large_parameters_in_memory(llvm::Module& module, uint64_t most_bytes,
                                     compiler::Manifest& manifest);

}  // namespace gantry::lower
