// Flang leaves some values of the host's in a target region, where nothing can reach them.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

// Gives the region its own, or reports that it cannot.
void replace_outsiders(omp::TargetOp target);

}  // namespace gantry::flang
