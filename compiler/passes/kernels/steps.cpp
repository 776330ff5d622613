#include "compiler/passes/kernels/steps.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/passes/ir/llvm.h"
#include "device/interface/cpu.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kWait = "__gantry_wait";
// The parameters of a cpu::Step.
constexpr unsigned kFrameParameter = 1;
constexpr unsigned kPlaceParameter = 2;

Status refuse_wait(const Function& function, const char* trouble) {
  return error(GANTRY_ERROR_COMPILATION,
               "{} waits for other threads, and {}; the CPU cannot run that", describe(function),
               trouble);
}

SetVector<Function*> functions_that_wait(Module& module) {
  SetVector<Function*> found;
  found.insert(module.getFunction(kWait));
  for (size_t next = 0; next < found.size(); ++next) {
    for (CallInst* call : calls_of(found[next])) {
      found.insert(call->getFunction());
    }
  }
  return found;
}

Status check_can_be_inlined(Function& function) {
  function.removeDeadConstantUsers();
  if (function.hasAddressTaken()) {
    return refuse_wait(function, "is virtual or called through a pointer");
  }
  if (is_recursive(function)) {
    return refuse_wait(function, "is recursive");
  }
  return {};
}

void split_into_places(Function& step, ArrayRef<CallInst*> waits) {
  BasicBlock* entry = &step.getEntryBlock();
  const std::vector<AllocaInst*> locals = all<AllocaInst>(step);
  BasicBlock* start = entry->splitBasicBlock(entry->begin());
  for (AllocaInst* local : locals) {
    local->moveBefore(entry->getTerminator()->getIterator());
  }
  SwitchInst* places = SwitchInst::Create(step.getArg(kPlaceParameter), start, waits.size());
  ReplaceInstWithInst(entry->getTerminator(), places);

  for (CallInst* wait : waits) {
    const unsigned place = places->getNumCases() + 1;
    BasicBlock* rest = wait->getParent()->splitBasicBlock(wait->getNextNode());
    IRBuilder<> builder(wait);
    places->addCase(builder.getInt32(place), rest);
    Value* state =
        builder.CreateAdd(wait->getArgOperand(0), builder.getInt32(place * cpu::kWaitKinds));
    ReplaceInstWithInst(wait->getNextNode(), ReturnInst::Create(step.getContext(), state));
    wait->eraseFromParent();
  }
}

uint64_t move_locals_to_frame(Function& step) {
  uint64_t bytes = 0;
  Align alignment;
  for (AllocaInst* local : all<AllocaInst>(step)) {
    const uint64_t offset = alignTo(bytes, local->getAlign());
    bytes = offset + local->getAllocationSize(step.getDataLayout()).value_or(TypeSize::getZero());
    alignment = std::max(alignment, local->getAlign());
    IRBuilder<> builder(local);
    replace(local, builder.CreatePtrAdd(step.getArg(kFrameParameter), builder.getInt64(offset)));
  }
  return alignTo(bytes, alignment);
}

}  // namespace

Status inline_waits_into(Module& module, ArrayRef<Function*> steps) {
  if (calls_of(module.getFunction(kWait)).empty()) {
    return {};
  }
  for (Function* function : functions_that_wait(module)) {
    if (!function->isDeclaration() && !is_contained(steps, function)) {
      GANTRY_TRY(check_can_be_inlined(*function));
      inline_always(*function);
    }
  }
  return run_llvm_passes(module,
                         "always-inline,cgscc(inline,function(sroa,early-cse,"
                         "instcombine<no-verify-fixpoint>,simplifycfg))");
}

Result<std::optional<uint64_t>> cut_at_waits(Function& step) {
  std::vector<CallInst*> waits = calls_of(step.getParent()->getFunction(kWait));
  std::erase_if(waits, [&](CallInst* call) { return call->getFunction() != &step; });
  if (waits.empty()) {
    return std::optional<uint64_t>();
  }
  for (const AllocaInst* local : all<AllocaInst>(step)) {
    if (!local->isStaticAlloca()) {
      return refuse_wait(step, "calls alloca");
    }
    if (local->getAlign() > cpu::kBufferAlignment) {
      return refuse_wait(step, "has a local that is aligned to more than 256 bytes");
    }
  }
  for (LifetimeIntrinsic* marker : all<LifetimeIntrinsic>(step)) {
    marker->eraseFromParent();
  }
  split_into_places(step, waits);
  spill_undominated_values(step);
  return std::optional(move_locals_to_frame(step));
}

}  // namespace gantry::passes
