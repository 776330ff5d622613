// A region takes a scalar by value as an integer of a pointer's width. Clang stores that integer,
// and uses its place as the variable. By the rules of strict aliasing, a reference to the variable
// then cannot see the store, and the optimiser drops it.
#include <llvm/IR/Instructions.h>

#include "compiler/plugin/corrections.h"

namespace gantry::plugin {

void let_packed_scalars_alias(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (!name.starts_with("__omp_offloading_") && !name.contains("omp_outlined")) {
      continue;
    }
    for (llvm::Argument& parameter : function.args()) {
      for (llvm::User* user : parameter.users()) {
        auto* store = dyn_cast<llvm::StoreInst>(user);
        if (store != nullptr && parameter.getType()->isIntegerTy()) {
          store->setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
        }
      }
    }
  }
}

}  // namespace gantry::plugin
