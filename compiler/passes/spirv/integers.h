// Integers of widths that SPIR-V lacks, such as those of bit-fields, of narrowed switches, and of
// the closed form of a loop's sum.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Computes them in the next width that it has. The back end would do so too, but without clearing
// the bits above. Call it after the last optimisation, with no unreachable block left.
Status widen_odd_integers(llvm::Function& function);

}  // namespace gantry::spirv
