// The part of a file that devices need, in a form that does not yet depend on the device.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

// A new module with the kernels, the `declare target` procedures, all that those call, and every
// variable. It reports the constructs in that code which no device can run.
mlir::OwningOpRef<ModuleOp> device_part_of(ModuleOp module);

}  // namespace gantry::flang
