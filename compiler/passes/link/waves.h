// Emits OpenMP's code for AMD, with as many waves in flight as a HIP kernel would have.
//
// For a small block AMD's back end takes all the registers that it can use. A HIP kernel must fit a
// block of 1,024 threads, which is four waves on each SIMD. So a kernel that leaves room for fewer
// is compiled again with that limit, which stands unless the kernel then spills heavily.
#pragma once

#include "compiler/passes/ir/llvm.h"

namespace gantry::passes {

// The job is for an object. The module is left as it is.
Result<std::string> emit_for_four_waves(const llvm::Module& module, const Job& job);

}  // namespace gantry::passes
