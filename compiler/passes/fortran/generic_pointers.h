// For AMD, flang passes pointers into the stack's address space from one outlined function to
// another. Such a pointer cannot be made to point anywhere else.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::passes {

// False if it takes such a pointer, or gives one to any function but an intrinsic.
bool can_make_pointers_generic(llvm::Function& function);
// Leaves each local with no use but a cast to a generic pointer, and changes the structures that
// held the others. So all functions that share those structures need it.
void make_pointers_generic(llvm::Function& function);

}  // namespace gantry::passes
