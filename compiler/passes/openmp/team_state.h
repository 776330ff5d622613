// What a team keeps in work-group memory.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// In a combined `teams distribute parallel for`, clang gives each thread its own copy of the team's
// lastprivate variables, and then has them all write theirs back. This makes it one for each team.
// It comes before the optimiser.
void share_lastprivates(llvm::Module& program);

// Where all that a kernel can store in a work-group variable is one constant, its loads become that
// constant, and the code for other modes falls away. On the other GPUs LLVM's OpenMP pass does this
// once the runtime is linked, but here it also deletes stores that other threads need.
void fold_team_state(llvm::Module& module);

}  // namespace gantry::spirv
