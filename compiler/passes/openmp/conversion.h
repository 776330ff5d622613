// Converts a kernel, so that all its threads run the serial code in step and enter each parallel
// region together. That needs no worker loop and no extra warp, and leaves the optimiser a region's
// arguments to work with.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// `serial_code` is the kernel's, and `forking` has every function that may make a collective call.
bool can_convert(llvm::Function& kernel, const FunctionSet& serial_code,
                 const FunctionSet& forking);

// Whatever has an effect is then done by thread 0 alone, between two barriers, and its results
// reach the others through the block's memory.
void convert(llvm::Function& kernel);

}  // namespace gantry::passes
