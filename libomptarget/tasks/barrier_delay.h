// Keeps a team's barrier waiting for a batch whose parent is an explicit task.
//
// libomp's barriers wait for a detached task only if it is the child of an implicit task. For any
// other parent, some task has to stay runnable until the batch is over.
#pragma once

#include "libomptarget/abi/libomp.h"
#include "libomptarget/tasks/batch.h"

namespace gantry {

// Called by the batch's stand-in, an untied task that is running. It may be run again.
void delay_barrier(const std::shared_ptr<Batch>& batch, abi::Task* stand_in);

}  // namespace gantry
