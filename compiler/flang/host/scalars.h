// Who gets a copy of a scalar that is firstprivate in a target region. By the rules, all its teams
// and threads share the one. Where no program can tell, each has its own, which is faster, and is
// what a temporary that has been left out of a `private` clause needs.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

// OpenMP makes the variable of a sequential loop private to a team, and flang does not. In a `loop`
// construct it becomes private to an iteration, since threads will share those out.
void privatize_loop_variables(omp::TeamsOp teams);

// `scalar` is an argument of the region. This gives a copy to each thread or team if it can, and
// says whether the teams must share the variable.
bool settle_copies(omp::TargetOp target, Value scalar);

}  // namespace gantry::flang
