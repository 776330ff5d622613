// For passes that make a thread leave a function's code and come back to it, as a coroutine does.
// The values that the thread still needs then have to be kept in locals.
#pragma once

#include <llvm/ADT/BitVector.h>

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

struct LiveValue {
  llvm::Instruction* value;
  llvm::BitVector blocks;  // by number: where it is made, and where it is needed on entry
};

// The values that are made before one of these blocks and used in it or later. Locals are left out.
std::vector<LiveValue> values_live_into(llvm::Function& function,
                                        llvm::ArrayRef<llvm::BasicBlock*> resumptions);

// Moves the values to locals. Those that are never live in the same block share one.
void demote_to_shared_locals(llvm::ArrayRef<LiveValue> values);

}  // namespace gantry::passes
