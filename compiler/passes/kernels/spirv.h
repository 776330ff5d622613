// Makes of kernels what spirv-link takes.
#pragma once

#include "compiler/passes/kernels/exports.h"

namespace gantry::lower {

Status lower_for_spirv(llvm::Module& module);

}  // namespace gantry::lower
