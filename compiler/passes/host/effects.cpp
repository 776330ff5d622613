#include "compiler/passes/host/effects.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace gantry::host {
namespace {

using namespace llvm;

constexpr StringLiteral kConstructs[] = {
    "__tgt_target_kernel",          "__tgt_target_data_begin_mapper",
    "__tgt_target_data_end_mapper", "__tgt_target_data_update_mapper",
    "__tgt_fortran_construct",
};
constexpr StringLiteral kCopyRoutines[] = {"omp_target_memcpy"};
// These only read what no kernel changes, or are libm's though LLVM may not know it.
constexpr StringLiteral kHarmless[] = {
    "ldexp",
    "ldexpf",
    "llrint",
    "llrintf",
    "llround",
    "llroundf",
    "lrint",
    "lrintf",
    "lround",
    "lroundf",
    "__kmpc_global_thread_num",
    "omp_get_default_device",
    "omp_get_initial_device",
    "omp_get_num_devices",
    "omp_get_num_threads",
    "omp_get_thread_num",
    "omp_is_initial_device",
};

bool may_be_changed(const Function& function) {
  return !function.isDeclaration() && !function.hasOptNone() && !function.isPresplitCoroutine() &&
         !function.hasFnAttribute(Attribute::Naked);
}

// Whether a call of it is sure to run this body, or one from the same source.
bool is_what_runs(const Function& function) {
  return may_be_changed(function) && !function.isInterposable() && !loader_may_replace(function);
}

// A copy of a library's export can see for itself whether the original has been interposed.
bool may_be_followed(const Function& function) {
  return is_what_runs(function) || (may_be_changed(function) && !function.isInterposable() &&
                                    function.hasExternalLinkage() && !function.isVarArg());
}

bool can_be_copied(const Function& function) {
  return none_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return instruction.getParent()->hasAddressTaken() ||
           (call != nullptr && call->cannotDuplicate());
  });
}

bool is_harmless_intrinsic(const IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
    case Intrinsic::masked_gather:
    case Intrinsic::masked_scatter:
    case Intrinsic::prefetch:
    case Intrinsic::stackrestore:
    case Intrinsic::stacksave:
      return true;
    default:
      return call.isAssumeLikeIntrinsic() || call.doesNotAccessMemory() ||
             isa<ConstrainedFPIntrinsic>(call) ||
             (call.onlyAccessesArgMemory() && !call.getCalledFunction()->isTargetIntrinsic());
  }
}

// The C library's functions that only compute. Those of libm write errno, and read nothing.
bool is_harmless_library_call(const CallBase& call, const TargetLibraryInfo& library) {
  LibFunc known{};
  if (!library.getLibFunc(call, known) || !library.has(known)) {
    return call.doesNotAccessMemory() && call.doesNotThrow() && call.willReturn();
  }
  return known == LibFunc_malloc || known == LibFunc_calloc || known == LibFunc_free ||
         (call.doesNotThrow() && (call.onlyWritesMemory() || call.onlyAccessesArgMemory()));
}

// Adds `function` to `found`, and then each caller that `accepts` for a function in it.
void add_with_callers(const Function& function, DenseSet<const Function*>& found,
                      function_ref<bool(const CallBase&)> accepts) {
  SmallVector<const Function*> pending = {&function};
  while (!pending.empty()) {
    const Function* callee = pending.pop_back_val();
    if (!found.insert(callee).second) {
      continue;
    }
    for (const User* user : callee->users()) {
      const auto* call = dyn_cast<CallBase>(user);
      if (call != nullptr && call->getCalledFunction() == callee && accepts(*call)) {
        pending.push_back(call->getFunction());
      }
    }
  }
}

}  // namespace

bool loader_may_replace(const Function& function) {
  return !function.isDSOLocal() && !function.hasLinkOnceODRLinkage() &&
         !function.hasWeakODRLinkage();
}

Effects::Effects(Module& module, Libraries libraries) : libraries_(libraries) {
  find_functions_with_constructs(module);
  if (!with_constructs_.empty()) {
    find_harmless_functions(module);
  }
}

void Effects::find_functions_with_constructs(Module& module) {
  auto is_seen_through = [](const CallBase& call) {
    const Function& callee = *call.getCalledFunction();
    return may_be_changed(*call.getFunction()) &&
           (callee.isDeclaration() || may_be_followed(callee));
  };
  for (const Function& function : module) {
    const StringRef name = function.getName();
    if (function.isDeclaration() &&
        (is_contained(kConstructs, name) || is_contained(kCopyRoutines, name))) {
      add_with_callers(function, with_constructs_, is_seen_through);
      with_constructs_.erase(&function);
    }
  }
  for (const Function* function : with_constructs_) {
    if (may_be_followed(*function) && can_be_copied(*function)) {
      followed_.insert(function);
    }
  }
}

// All are taken for harmless at first, so that recursion alone spoils none.
void Effects::find_harmless_functions(Module& module) {
  for (const Function& function : module) {
    if (is_what_runs(function) && !leads_to_construct(function)) {
      harmless_.insert(&function);
    }
  }
  DenseSet<const Function*> spoiled;
  auto has_effect = [&](const Instruction& each) { return of(each) != Effect::kNone; };
  for (const Function* function : harmless_) {
    if (!spoiled.contains(function) && any_of(instructions(*function), has_effect)) {
      add_with_callers(*function, spoiled, [](const CallBase&) { return true; });
    }
  }
  for (const Function* function : spoiled) {
    harmless_.erase(function);
  }
}

// Whatever throws is an unknown call or a `resume`, so nothing is unfinished while a stack unwinds.
Effect Effects::of(const Instruction& instruction) const {
  if (instruction.isAtomic() || instruction.isVolatile() || isa<ResumeInst>(instruction)) {
    return Effect::kObserves;
  }
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr ? of_call(*call) : Effect::kNone;
}

Effect Effects::of_call(const CallBase& call) const {
  const Function* callee = call.getCalledFunction();
  // Nothing can stand between a `musttail` call and the return.
  if (callee == nullptr || call.isMustTailCall() || call.hasFnAttr(Attribute::ReturnsTwice)) {
    return Effect::kObserves;
  }
  if (followed_.contains(callee)) {
    return Effect::kCallsConstructs;
  }
  auto unless_harmless = [](bool is_harmless) {
    return is_harmless ? Effect::kNone : Effect::kObserves;
  };
  if (!callee->isDeclaration()) {
    return unless_harmless(harmless_.contains(callee));
  }
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&call)) {
    return unless_harmless(is_harmless_intrinsic(*intrinsic));
  }
  const StringRef name = callee->getName();
  if (is_contained(kConstructs, name)) {
    return Effect::kConstruct;
  }
  if (is_contained(kCopyRoutines, name)) {
    return Effect::kCopyRoutine;
  }
  auto& caller = const_cast<Function&>(*call.getFunction());
  return unless_harmless(is_contained(kHarmless, name) ||
                         is_harmless_library_call(call, libraries_(caller)));
}

}  // namespace gantry::host
