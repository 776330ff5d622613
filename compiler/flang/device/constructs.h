// Replaces the OpenMP constructs of device code with the calls that clang would make, so that
// gantry-link and the device runtime treat both languages alike. Most atomics are left to flang.
#pragma once

#include "compiler/flang/device/flow.h"

namespace gantry::flang {

// The host keeps flang's lowering for all but its own versions of the kernels.
void lower_constructs(ModuleOp module, Runtime runtime, bool only_in_kernels);

}  // namespace gantry::flang
