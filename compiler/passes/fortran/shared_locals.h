// On a GPU no thread can reach another's stack, where flang leaves the variables that a team
// shares.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::passes {

// Whether `share_locals` can move every variable of the function whose address escapes.
bool can_share_locals(llvm::Function& function);
// Moves them to memory that the team can reach, from the function's entry to its returns.
// `make_pointers_generic` has seen the function.
void share_locals(llvm::Function& function);

}  // namespace gantry::passes
