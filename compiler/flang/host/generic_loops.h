// Replaces each `loop` construct with the ones that its binding stands for.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

void bind_generic_loops(ModuleOp module);

}  // namespace gantry::flang
