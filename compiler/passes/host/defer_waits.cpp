#include "compiler/passes/host/defer_waits.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <deque>

#include "compiler/passes/host/wait_plan.h"

namespace gantry::host {
namespace {

using namespace llvm;

constexpr StringLiteral kDeferNext = "__tgt_defer_next";
constexpr StringLiteral kFinishDeferred = "__tgt_finish_deferred";

struct Version {
  Function* function;
  WaitPlan::Callers callers;
  WaitPlan plan;
};

Function* callee_of(Instruction* call) {
  return cast<CallBase>(call)->getCalledFunction();
}

// The original keeps its name and its address, for callers that know nothing of deferred work.
Version copy_for_known_callers(Function& original, const Effects& effects) {
  WaitPlan plan = WaitPlan::of(original, WaitPlan::Callers::kKnown, effects);
  ValueToValueMapTy copies;
  Function* copy = CloneFunction(&original, copies);
  copy->setName(original.getName() + ".deferring");
  copy->setLinkage(GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  for (std::vector<Instruction*>* list : {&plan.deferred, &plan.followed, &plan.observers}) {
    for (Instruction*& instruction : *list) {
      instruction = cast<Instruction>(copies[instruction]);
    }
  }
  return {copy, WaitPlan::Callers::kKnown, std::move(plan)};
}

Function* declare_weakly(Module& module, StringRef name) {
  auto* type = FunctionType::get(Type::getVoidTy(module.getContext()), false);
  auto* function = cast<Function>(module.getOrInsertFunction(name, type).getCallee());
  function->setLinkage(GlobalValue::ExternalWeakLinkage);
  function->setDoesNotThrow();
  return function;
}

// A flag in a register says whether work may be unfinished. So a loop of unknown calls after a
// construct pays for one call of the runtime, and not for one in each round.
void add_calls(const Version& version) {
  const auto& [function, callers, plan] = version;
  if (plan.deferred.empty() && plan.observers.empty()) {
    return;
  }
  Module& module = *function->getParent();
  Function* finish = declare_weakly(module, kFinishDeferred);
  IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  AllocaInst* flag = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "is_unfinished");
  Value* can_defer = builder.CreateIsNotNull(finish, "can_defer");
  builder.CreateStore(callers == WaitPlan::Callers::kKnown ? can_defer : builder.getFalse(), flag);

  // A local that a split took out of the entry block would be allocated at run time.
  for (Instruction& each : make_early_inc_range(function->getEntryBlock())) {
    if (auto* local = dyn_cast<AllocaInst>(&each);
        local != nullptr && local->isStaticAlloca() && flag->comesBefore(local)) {
      local->removeFromParent();
      local->insertInto(flag->getParent(), flag->getIterator());
    }
  }
  auto set_flag_before = [&](Instruction* place, Value* value) {
    builder.SetInsertPoint(place);
    builder.CreateStore(value, flag);
  };
  auto call_before = [&](Instruction* place, Value* condition, Function* callee) {
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, place->getIterator(), false));
    builder.SetCurrentDebugLocation(place->getDebugLoc());
    builder.CreateCall(callee);
  };
  for (Instruction* construct : plan.deferred) {
    call_before(construct, can_defer, declare_weakly(module, kDeferNext));
    set_flag_before(construct, can_defer);
  }
  for (Instruction* call : plan.followed) {
    set_flag_before(call, can_defer);
  }
  for (Instruction* observer : plan.observers) {
    builder.SetInsertPoint(observer);
    call_before(observer, builder.CreateLoad(builder.getInt1Ty(), flag), finish);
    set_flag_before(observer, builder.getFalse());
  }
  DominatorTree dominators(*function);
  PromoteMemToReg(flag, dominators);
}

// Those whose every call now goes to their copy.
void erase_unused(std::vector<Function*> functions) {
  auto erase_if_unused = [](Function* function) {
    const bool is_unused =
        function->hasLocalLinkage() && !function->hasComdat() && function->isDefTriviallyDead();
    if (is_unused) {
      function->eraseFromParent();
    }
    return is_unused;
  };
  while (std::erase_if(functions, erase_if_unused) > 0) {
  }
}

}  // namespace

bool defer_waits(Module& module, Effects::Libraries libraries) {
  if (module.getModuleFlag("openmp-device") != nullptr ||
      module.getFunction(kFinishDeferred) != nullptr) {
    return false;
  }
  const Effects effects(module, libraries);
  std::deque<Version> versions;
  for (Function& function : module) {
    if (effects.leads_to_construct(function)) {
      constexpr auto kCallers = WaitPlan::Callers::kUnknown;
      versions.push_back({&function, kCallers, WaitPlan::of(function, kCallers, effects)});
    }
  }
  // Every plan and every copy is made before any function changes.
  DenseMap<Function*, Function*> copies;
  for (size_t i = 0; i < versions.size(); ++i) {
    for (Instruction* call : versions[i].plan.followed) {
      if (Function*& copy = copies[callee_of(call)]; copy == nullptr) {
        copy = versions.emplace_back(copy_for_known_callers(*callee_of(call), effects)).function;
      }
    }
  }
  std::vector<Function*> functions;
  for (const Version& version : versions) {
    for (Instruction* call : version.plan.followed) {
      cast<CallBase>(call)->setCalledFunction(copies[callee_of(call)]);
    }
    add_calls(version);
    functions.push_back(version.function);
  }
  erase_unused(std::move(functions));
  return !versions.empty();
}

}  // namespace gantry::host
