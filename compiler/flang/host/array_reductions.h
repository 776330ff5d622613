// Flang applies a `declare reduction` to an array's descriptor, as if that were one element.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

// Gives each such clause a reduction that goes through the elements.
void extend_reductions_to_arrays(ModuleOp module);

}  // namespace gantry::flang
