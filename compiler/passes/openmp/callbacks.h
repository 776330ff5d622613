// A callback is the body of a parallel region or of a task. The device runtime calls it through a
// pointer, but only below the function that starts the region or the task.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// It is true of no function until the pass mark-callbacks has run.
bool is_callback(const llvm::Function& function);

}  // namespace gantry::passes
