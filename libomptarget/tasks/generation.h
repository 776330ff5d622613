// Orders our tasks among the children of the current task, whose host tasks libomp orders.
//
// Each side hears of the other only where their dependences meet. A task of ours that host tasks
// may be ahead of waits for a trigger: an empty task of libomp's with those dependences. A host
// task that ours are ahead of finds a placeholder for them, which lasts until they have finished.
//
// Any thread may call anything here, while it holds no lock.
#pragma once

#include "libomptarget/tasks/dependence_table.h"

namespace gantry {

using Dependences = DependenceTable::Dependences;

// Called once the program's own calls of libomp come through the functions below.
void allow_deferring();
// Whether the current task may generate tasks of ours. If not, the work is done by an ordinary task
// of libomp's or at once.
bool can_defer();

// `may_await_host` says that besides its dependences, something may keep it waiting for host tasks.
void generate(const std::shared_ptr<Task>& task, Dependences dependences, bool may_await_host);

// These come just before libomp is told of the same thing.
void before_host_task(Dependences dependences);
void before_taskgroup();
void before_taskloop();
// On return our tasks have finished, or libomp knows of them.
void before_wait(Dependences dependences);

// Returns when a task with these dependences could start.
void await_dependences(Dependences dependences);

}  // namespace gantry
