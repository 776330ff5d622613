// Makes of kernels the functions and records of compiler/language/targets/cpu_interface.h.
#pragma once

#include "compiler/passes/kernels/exports.h"

namespace gantry::lower {

Status lower_for_cpu(llvm::Module& module);

}  // namespace gantry::lower
