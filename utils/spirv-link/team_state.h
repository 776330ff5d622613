// What the device runtime keeps for each team, such as the kernel's mode.
#pragma once

#include "utils/spirv-link/ir.h"

namespace gantry::spirv {

// Where all that a kernel can store in a work-group variable is one constant, its loads become that
// constant, and the code for other modes falls away. On the other GPUs LLVM's OpenMP pass does this
// once the runtime is linked, but here it also deletes stores that other threads need.
void fold_team_state(llvm::Module& module);

}  // namespace gantry::spirv
