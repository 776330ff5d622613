// Where a kernel's parameters lie in the buffer of its arguments.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

struct Placement {
  uint64_t offset;
  uint64_t bytes;
  llvm::Align alignment;
};

// One for each parameter. A structure that the IR passes by its address lies there whole.
std::vector<Placement> lay_out(const llvm::Function& kernel);

}  // namespace gantry::passes
