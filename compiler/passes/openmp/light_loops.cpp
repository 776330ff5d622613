// Tells the host which kernels are one loop with a short body, so that it can start fewer teams.
#include <llvm/Analysis/CFG.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// A thread is through so many in about the time that its first load takes.
constexpr unsigned kMostInstructions = 400;

// Every iteration then takes about as long as any other. The loop may have come from any front end.
bool is_light(Function& kernel) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> loops;
  FindFunctionBackedges(kernel, loops);
  return loops.size() == 1 && kernel.getInstructionCount() <= kMostInstructions &&
         all_of(all<CallInst>(kernel), [](const CallInst* call) {
           return isa<IntrinsicInst>(call) || call->isInlineAsm() || call->doesNotAccessMemory();
         });
}

void find_light_loops(Module& module) {
  for (auto [kernel, record] : openmp_kernels(module)) {
    if (record.get(KernelRecord::kLaunchMode) == KernelRecord::kByThreads && is_light(*kernel)) {
      set_need(*kernel, &device::KernelNeeds::is_light, 1);
    }
  }
}
GANTRY_PASS("find-light-loops", find_light_loops);

}  // namespace
}  // namespace gantry::passes
