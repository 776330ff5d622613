// Which calls ask where a thread is in its grid, under each architecture's names.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// Whether the function gives a block's number or size, or the grid's size, or where those are kept.
// Its result is the same for all the threads of a block.
inline bool tells_of_block(llvm::StringRef name) {
  constexpr llvm::StringRef kParts[] = {
      "sreg.ctaid",      "sreg.nctaid",  "sreg.ntid",        "amdgcn.workgroup.id",
      "implicitarg.ptr", "dispatch.ptr", "BuiltInWorkgroup", "BuiltInNumWorkgroups",
  };
  return llvm::any_of(kParts, [&](llvm::StringRef part) { return name.contains(part); });
}

}  // namespace gantry::passes
