// What export-code and import-code agree on.
//
// One GPU image cannot call another: the caller's registers, shared memory and constants are laid
// out without the callee, and SPIR-V numbers the functions of each module. So a library keeps its
// IR, and a link that names the library copies in the code that it may have to call.
#pragma once

#include "compiler/passes/images/symbols.h"

namespace gantry::passes {

// The names under which a library may hold code for the job's device, the most exact first.
std::vector<std::string> code_sections(const Job& job);

// Of the functions that `users` point to, those whose addresses hold in only one image.
bool points_to_local_function(llvm::Module& module, const SymbolSet& users);

// The kernels that an executable has to take over, so that they can call its functions. They call
// through pointers, or make or use addresses that hold in only one image.
std::vector<llvm::GlobalValue*> kernels_with_callbacks(llvm::Module& module);

}  // namespace gantry::passes
