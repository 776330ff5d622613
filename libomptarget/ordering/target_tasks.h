// Gives each `nowait` construct its turn when it is encountered.
//
// The compiler makes such a construct a task, and calls us only when libomp runs that, which may be
// much later. libomp tells nobody of new tasks, short of a tool that would slow them all. So where
// a program imports a call that needs the order, its own calls that generate target tasks are bound
// to functions here, which pass them on. Other programs are left as they are.
//
// Any thread may call anything here.
#pragma once

#include "libomptarget/ordering/work_order.h"

namespace gantry {

// For the executable or library that holds `address`, as it registers and unregisters.
void add_task_source(const void* address);
void remove_task_source(const void* address);

// Comes before each use of the order. If earlier tasks may have no turn, as at a first call that is
// made through dlsym, it waits for the current task's children.
void require_work_order();

// The turn of the target task that this thread is running, or else a new one.
Turn claim_turn(Device& device);

inline Turn turn_of_construct(Device& device) {
  return Turn::is_order_kept() ? claim_turn(device) : Turn();
}

}  // namespace gantry
