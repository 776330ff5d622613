// Flang has the host work out the bounds of a combined construct's loop. But where those read a
// mapped variable, the device's copy counts, and an earlier kernel may have changed it.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

void read_loop_bounds_on_device(omp::TargetOp target);

}  // namespace gantry::flang
