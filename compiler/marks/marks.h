// A mark carries a fact from the syntax tree to the IR, as an annotation on a local or a parameter.
// The clang plugin makes them. It takes some itself, and gantry-link the rest.
#pragma once

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace gantry::marks {

// On a reduction's copy whose length is known only at run time.
constexpr llvm::StringLiteral kRuntimeLength = "gantry.runtime-length";
// On a local whose allocator the program may make as it runs.
constexpr llvm::StringLiteral kAllocated = "gantry.allocated";
// On a kernel that is wrong if a function which it calls does that. The refusal's text follows.
constexpr llvm::StringLiteral kNoAcquire = "gantry.no-acquire ";
constexpr llvm::StringLiteral kNoBarrier = "gantry.no-barrier ";
constexpr llvm::StringLiteral kNoAtomic = "gantry.no-atomic ";

struct Mark {
  llvm::Value* variable;
  llvm::Instruction* place;  // what follows the variable's declaration
  llvm::StringRef text;      // what follows the kind
};

// Removes those of one kind from the module. Each is given to `use` at once, since using one may
// erase the place of the next.
inline void take(llvm::Module& module, llvm::StringRef kind,
                 llvm::function_ref<void(const Mark&)> use) {
  std::vector<llvm::User*> calls;
  for (llvm::Function& intrinsic : module) {
    if (intrinsic.getIntrinsicID() == llvm::Intrinsic::var_annotation) {
      llvm::append_range(calls, intrinsic.users());
    }
  }
  for (llvm::User* user : calls) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::StringRef text;
    if (getConstantStringInfo(call->getArgOperand(1), text) && text.consume_front(kind)) {
      const Mark mark = {call->getArgOperand(0)->stripPointerCasts(), call->getNextNode(), text};
      call->eraseFromParent();
      use(mark);
    }
  }
}

}  // namespace gantry::marks
