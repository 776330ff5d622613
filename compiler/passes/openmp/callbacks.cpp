#include "compiler/passes/openmp/callbacks.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kCallbackAttribute = "gantry-callback";

// Without the marks, all tasks would seem recursive.
void mark_callbacks(Module& program) {
  for (CallInst* call : calls_of(program.getFunction("__kmpc_omp_task_alloc"))) {
    for (Value* argument : call->args()) {
      if (auto* callback = dyn_cast<Function>(argument)) {
        callback->addFnAttr(kCallbackAttribute);
      }
    }
  }
}
GANTRY_PASS("mark-callbacks", mark_callbacks);

}  // namespace

bool is_callback(const Function& function) {
  return function.hasFnAttribute(kCallbackAttribute);
}

}  // namespace gantry::passes
