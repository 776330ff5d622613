// Turns each target region into a kernel, which is an ordinary function until a device's stage, and
// a call of libomptarget.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

void lower_target_regions(ModuleOp module);

}  // namespace gantry::flang
