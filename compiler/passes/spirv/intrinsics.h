// The intrinsics that LLVM's SPIR-V back end lacks or gets wrong.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Leaves only those that it handles. It takes the flat form.
void lower_intrinsics(llvm::Module& module);

}  // namespace gantry::spirv
