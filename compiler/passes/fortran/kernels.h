// Makes flang's kernels keep OpenMP's rules.
//
// Round a lone `parallel do`, flang has every thread run the serial code, stores and all, on its
// own copy of the team's variables. In other kernels with serial code it gives the workers no way
// to start a region. Both become generic kernels as clang would write them.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::fortran {

void mend_kernels(llvm::Module& module);

}  // namespace gantry::fortran
