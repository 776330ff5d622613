// flang calls the C library, or LLVM's intrinsics, for functions that a GPU's back end lacks.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::fortran {

// Makes those calls of libdevice or ocml, which the optimiser's run links.
void use_vendors_maths(llvm::Module& module);

}  // namespace gantry::fortran
