// The descriptor of a derived type points to a table about that type, which Fortran's library
// reads. One that has come to a GPU inside mapped data points to the host's.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

// For FIR with no HLFIR left in it. The library is given copies that point to the device's table.
void use_own_type_tables(ModuleOp module);

}  // namespace gantry::flang
