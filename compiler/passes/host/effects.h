// What each instruction of the host's code means for a kernel that may still be running.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>

namespace gantry::host {

enum class Effect {
  kNone,
  // It could tell that a kernel is unfinished, or lead to code that could.
  kObserves,
  // The runtime orders it behind the thread's unfinished constructs, and may leave it unfinished.
  kConstruct,
  // The runtime orders it so too, but returns only when all is over.
  kCopyRoutine,
  // It calls a function of this module that leads to one of the last two kinds.
  kCallsConstructs,
};

// Clang inlines what a shared library exports, but the calls that remain can still be interposed,
// and programs rely on that.
bool loader_may_replace(const llvm::Function& function);

// Valid until the module changes.
class Effects {
 public:
  using Libraries = llvm::function_ref<const llvm::TargetLibraryInfo&(llvm::Function&)>;

  Effects(llvm::Module& module, Libraries libraries);

  // A return has no effect of its own, since that depends on who has called.
  Effect of(const llvm::Instruction& instruction) const;
  bool leads_to_construct(const llvm::Function& function) const {
    return with_constructs_.contains(&function);
  }

 private:
  Effect of_call(const llvm::CallBase& call) const;
  void find_functions_with_constructs(llvm::Module& module);
  void find_harmless_functions(llvm::Module& module);

  Libraries libraries_;
  llvm::DenseSet<const llvm::Function*> with_constructs_;
  llvm::DenseSet<const llvm::Function*> followed_;  // those of them whose calls may go to a copy
  llvm::DenseSet<const llvm::Function*> harmless_;
};

}  // namespace gantry::host
