// The steps of array sections in map and motion clauses, which flang's lowering drops or refuses.
//
// Before that, `a(1:n:k)` becomes the two items `a(1:n)` and an associate name for `k`. That name
// is the source text `a(1:n:k`, which no variable can have, and which tells the dimension.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace Fortran::parser {
struct Program;
}

namespace gantry::flang {

void separate_steps(Fortran::parser::Program& program);

bool is_step(omp::MapInfoOp item);
// A word, which is 1 if the section has no step there.
Value step_of(FirCode& code, omp::MapInfoOp section, size_t dimension);

}  // namespace gantry::flang
