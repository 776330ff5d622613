// Replaces `target data`, `target enter data`, `target exit data` and `target update` with calls.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

// It comes after the regions, since it ends by erasing all map clauses and mappers.
void lower_data_constructs(ModuleOp module);

}  // namespace gantry::flang
