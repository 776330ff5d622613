// Where one function of the host's lets its constructs go unfinished, and where it waits for them.
#pragma once

#include <vector>

#include "compiler/passes/host/effects.h"

namespace gantry::host {

struct WaitPlan {
  enum class Callers {
    kUnknown,  // nothing is unfinished when it is called, nor may be when it returns
    kKnown,    // they are in this module, and wait where they must
  };

  static WaitPlan of(llvm::Function& function, Callers callers, const Effects& effects);

  // Constructs that another may follow before anything could tell.
  std::vector<llvm::Instruction*> deferred;
  // Calls that go to the callee's version for known callers.
  std::vector<llvm::Instruction*> followed;
  // What must not run while work is unfinished, and might.
  std::vector<llvm::Instruction*> observers;
};

}  // namespace gantry::host
