// A task may have a copy of a variable that only a construct inside it names. Flang then gives the
// constructs round the task a copy too, and what they write to the variable is lost.
#pragma once

namespace Fortran::parser {
struct Program;
}
namespace Fortran::semantics {
class SemanticsContext;
}

namespace gantry::flang {

// After the semantic checks. It names each implicit copy in a `firstprivate` clause of its task.
void name_tasks_copies(Fortran::parser::Program& program,
                       Fortran::semantics::SemanticsContext& semantics);

}  // namespace gantry::flang
