// Aligns the arrays on a kernel's stack, so that they can be moved 16 bytes at a time, as nvcc
// does.
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

void align_private_arrays(Module& module) {
  constexpr uint64_t kWidestAccess = 16;
  for (AllocaInst* local : all<AllocaInst>(module)) {
    const std::optional<TypeSize> bytes = local->getAllocationSize(module.getDataLayout());
    if (bytes && *bytes >= 2 * kWidestAccess && is_kernel(*local->getFunction())) {
      local->setAlignment(std::max(local->getAlign(), Align(kWidestAccess)));
    }
  }
}
GANTRY_PASS("align-private-arrays", align_private_arrays);

}  // namespace
}  // namespace gantry::passes
