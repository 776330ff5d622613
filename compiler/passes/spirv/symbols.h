// The linkage and attributes of a program's symbols, at each stage of the link.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Gives functions the attributes that clang would for another GPU, and takes away those of -O0.
void prepare_functions(llvm::Module& module);

// Makes everything internal but the kernels and the variables that the host may look up.
void keep_only_exports(llvm::Module& module);

// Keeps LLVM's OpenMP pass from running again, and frees what the runtime kept whole for it.
void end_openmp_optimization(llvm::Module& module);

// Lets go of what was kept only for the optimiser's sake.
void release_optimizer_records(llvm::Module& module);

// Leaves plain exports, and no attribute that the back end would pass on to the driver.
void finish_symbols(llvm::Module& module);

}  // namespace gantry::spirv
