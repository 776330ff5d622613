// When LLVM lays out an AMD kernel's shared variables, it notes on each instruction that names one
// that it touches no other. That is false of a call, and of a store of the variable's address.
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

void drop_shared_scopes(Module& module) {
  for (Function* kernel : kernels(module)) {
    for (Instruction& each : instructions(*kernel)) {
      const bool stores_address = isa<StoreInst>(each) && each.getAccessType()->isPointerTy();
      if (isa<CallInst>(each) || stores_address) {
        each.setMetadata(LLVMContext::MD_alias_scope, nullptr);
        each.setMetadata(LLVMContext::MD_noalias, nullptr);
      }
    }
  }
}
GANTRY_PASS("drop-shared-scopes", drop_shared_scopes);

}  // namespace
}  // namespace gantry::passes
