// The variables of `declare target`. A module's file does not record that directive, so of another
// file's variable only the link can tell whether it has one.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

// Replaces flang's marks on them with kDeclared, and makes the pointers of those that are `link`.
void mark_declared_variables(ModuleOp module);

// The address of the pointer by which devices find the variable. Null if it has none; a word that
// may be zero if the variable is another file's.
Value link_pointer_of(FirCode& code, fir::GlobalOp variable);

}  // namespace gantry::flang
