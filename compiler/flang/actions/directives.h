// Sees to the directives that flang would lower wrongly, and with no trace of that in its MLIR.
#pragma once

namespace Fortran::parser {
struct Program;
}
namespace Fortran::semantics {
class SemanticsContext;
}

namespace gantry::flang {

// Call it after the semantic checks. What it refuses is one of their errors.
void mend_directives(Fortran::parser::Program& program,
                     Fortran::semantics::SemanticsContext& semantics);

}  // namespace gantry::flang
