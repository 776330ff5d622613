// Threads for the deferred work that keeps a thread busy: a kernel on the CPU device, a large copy
// of pageable memory, a first launch, or a region that runs on the host.
//
// They are made as needed, up to 32, and sleep when idle. Further jobs wait in order. Any thread
// may call anything here.
#pragma once

#include <functional>

#include "libomptarget/tasks/task.h"

namespace gantry {

// What the job adds to its argument is run afterwards, when the worker counts as free again.
void run_on_worker(std::function<void(ReadyTasks&)> job);

// It never ends, and blocks the program's signals. The program stops if it cannot be started.
void start_own_thread(const char* name, std::function<void()> body);

// For the child of a fork, which has none of the threads.
void forget_parents_workers();

}  // namespace gantry
