// Who gets a copy of a scalar that is firstprivate in a target region. By the rules, all its teams
// and threads share the one. Where no program can tell, each has its own, which is faster, and is
// what a temporary that has been left out of a `private` clause needs.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

// `scalar` is an argument of the region. This gives a copy to each thread if it can, and says
// whether that leaves teams that must share the variable.
bool settle_copies(omp::TargetOp target, Value scalar);

}  // namespace gantry::flang
