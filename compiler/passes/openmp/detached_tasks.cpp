// On the CPU device, libomp fails an assertion if a team makes a detached task outside any parallel
// region, unless the team is limited to one thread.
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool is_parallel_body(const Function& function) {
  return any_of(function.users(),
                [](const User* user) { return callee_name(*user) == "__kmpc_fork_call"; });
}

// A construct's clauses are given just before it, if it has any.
void limit_to_one_thread(CallInst& fork) {
  IRBuilder<> builder(&fork);
  Instruction* before = fork.getPrevNode();
  while (before != nullptr && !callee_name(*before).starts_with("__kmpc_push_num_teams")) {
    before = before->getPrevNode();
  }
  if (auto* clauses = cast_or_null<CallInst>(before)) {
    clauses->setArgOperand(clauses->arg_size() - 1, builder.getInt32(1));
    return;
  }
  Module& module = *fork.getModule();
  Type* word = builder.getInt32Ty();
  Value* where = fork.getArgOperand(0);
  Value* thread = builder.CreateCall(
      module.getOrInsertFunction("__kmpc_global_thread_num", word, where->getType()), where);
  builder.CreateCall(module.getOrInsertFunction("__kmpc_push_num_teams", builder.getVoidTy(),
                                                where->getType(), word, word, word),
                     {where, thread, builder.getInt32(0), builder.getInt32(1)});
}

void narrow_detaching_teams(Module& module) {
  Function* detach = module.getFunction("__kmpc_task_allow_completion_event");
  for (CallInst* fork : calls_of(module.getFunction("__kmpc_fork_teams"))) {
    auto* body = dyn_cast<Function>(fork->getArgOperand(2));
    if (detach != nullptr && body != nullptr &&
        runnable_from(*body, is_parallel_body).contains(detach)) {
      limit_to_one_thread(*fork);
    }
  }
}
GANTRY_PASS("narrow-detaching-teams", narrow_detaching_teams);

}  // namespace
}  // namespace gantry::passes
