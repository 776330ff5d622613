// For a GPU, clang puts the temporaries of a reduction's combiner, such as a product of complex
// numbers needs, in the frame of the function that holds the construct. That is not valid IR.
#include <llvm/IR/InstIterator.h>

#include "compiler/plugin/corrections.h"

namespace gantry::plugin {
namespace {

// A temporary is a local, or the cast of one to a generic pointer.
void adopt(llvm::Instruction& user) {
  llvm::BasicBlock& entry = user.getFunction()->getEntryBlock();
  for (llvm::Value* operand : user.operand_values()) {
    auto* temporary = dyn_cast<llvm::Instruction>(operand);
    if (temporary != nullptr && temporary->getFunction() != user.getFunction()) {
      temporary->moveBefore(entry, entry.begin());
      temporary->setDebugLoc({});
      adopt(*temporary);
    }
  }
}

}  // namespace

void give_combiners_their_temporaries(llvm::Module& gpu) {
  for (llvm::Function& function : gpu) {
    if (function.getName().contains("reduction_func")) {
      llvm::for_each(instructions(function), adopt);
    }
  }
}

}  // namespace gantry::plugin
