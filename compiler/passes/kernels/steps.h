// Lets one thread of the CPU run all the threads of a block, by cutting each at its barriers.
//
// A thread becomes a cpu::Step: a function that runs until it has to wait, and returns the place.
// What it needs afterwards stays in a frame, so there are no stacks to switch between.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// Inlines into each step whatever may wait, and simplifies the result so that frames are small.
Status inline_waits_into(llvm::Module& module, llvm::ArrayRef<llvm::Function*> steps);

// Gives the size of the frame. A step that never waits is left as it is, and gives nothing.
Result<std::optional<uint64_t>> cut_at_waits(llvm::Function& step);

}  // namespace gantry::passes
