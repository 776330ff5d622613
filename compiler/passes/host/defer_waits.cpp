#include "compiler/passes/host/defer_waits.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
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

void call_if(Value* condition, Function* callee, Instruction* before) {
  IRBuilder<> builder(SplitBlockAndInsertIfThen(condition, before->getIterator(), false));
  builder.SetCurrentDebugLocation(before->getDebugLoc());
  builder.CreateCall(callee);
}

// Gives what follows them. One that a split took out of the entry block would be allocated at run
// time.
Instruction* gather_locals(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  Instruction* rest = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& each : make_early_inc_range(make_range(rest->getIterator(), entry.end()))) {
    if (auto* local = dyn_cast<AllocaInst>(&each); local != nullptr && local->isStaticAlloca()) {
      local->removeFromParent();
      local->insertInto(&entry, entry.begin());
    }
  }
  return &*entry.getFirstNonPHIOrDbgOrAlloca();
}

// If the original's name has been bound to some other function, the copy waits and calls that.
void yield_to_interposer(Function& copy, Function& original) {
  auto* own =
      GlobalAlias::create(GlobalValue::InternalLinkage, original.getName() + ".own", &original);
  Function* finish = declare_weakly(*copy.getParent(), kFinishDeferred);
  Instruction* rest = gather_locals(copy);
  Value* is_interposed = new ICmpInst(rest->getIterator(), ICmpInst::ICMP_NE, &original, own);
  Instruction* end = SplitBlockAndInsertIfThen(is_interposed, rest->getIterator(), true);
  IRBuilder<> builder(end);
  DebugLoc place;
  if (DISubprogram* scope = copy.getSubprogram()) {
    place = DILocation::get(copy.getContext(), 0, 0, scope);
  }
  builder.SetCurrentDebugLocation(place);
  CallInst* call =
      builder.CreateCall(&original, SmallVector<Value*>(make_pointer_range(copy.args())));
  call->setCallingConv(original.getCallingConv());
  call->setAttributes(original.getAttributes().removeFnAttributes(copy.getContext()));
  call->setIsNoInline();
  call->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
  end->eraseFromParent();
  builder.SetInsertPoint(call);
  call_if(builder.CreateIsNotNull(finish), finish, call);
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
  IRBuilder<> builder(gather_locals(*function));
  AllocaInst* flag = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "is_unfinished");
  Value* can_defer = builder.CreateIsNotNull(finish, "can_defer");
  builder.CreateStore(callers == WaitPlan::Callers::kKnown ? can_defer : builder.getFalse(), flag);

  auto set_flag_before = [&](Instruction* place, Value* value) {
    builder.SetInsertPoint(place);
    builder.CreateStore(value, flag);
  };
  for (Instruction* construct : plan.deferred) {
    call_if(can_defer, declare_weakly(module, kDeferNext), construct);
    set_flag_before(construct, can_defer);
  }
  for (Instruction* call : plan.followed) {
    set_flag_before(call, can_defer);
  }
  for (Instruction* observer : plan.observers) {
    builder.SetInsertPoint(observer);
    call_if(builder.CreateLoad(builder.getInt1Ty(), flag), finish, observer);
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
  MapVector<Function*, Function*> copies;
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
  for (const auto& [original, copy] : copies) {
    if (loader_may_replace(*original)) {
      yield_to_interposer(*copy, *original);
    }
  }
  erase_unused(std::move(functions));
  return !versions.empty();
}

}  // namespace gantry::host
