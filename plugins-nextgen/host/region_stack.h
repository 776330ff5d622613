// The stack that OMP_STACKSIZE promises a region.
//
// libomp sizes the stacks of its own threads. A region also runs on the thread that meets it, whose
// stack the program chose. If that is too small, the region borrows another stack and stays on the
// thread, so it keeps the thread's control variables and teams, and any lock of the loader's.
#pragma once

#include <cstddef>

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry::host {

// It comes before anything else here, and no other call overlaps it.
void read_stack_setting(const gantry_services& services);

// For a thread of ours that runs regions. It is never less than a thread gets by default.
size_t thread_stack_bytes();

// It is mapped on first need, and lasts as long as the object. Calls never overlap.
class RegionStack {
 public:
  RegionStack() = default;
  RegionStack(const RegionStack&) = delete;
  ~RegionStack();

  // Calls `function` on the current thread: on its own stack if enough of that is left.
  Status run(void (*function)(void*), void* argument);

 private:
  Status map(size_t bytes);

  void* memory_ = nullptr;
  size_t bytes_ = 0;  // the guard included
};

}  // namespace gantry::host
