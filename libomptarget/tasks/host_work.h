// Tasks for the runtime's own deferred work, as children of the caller's current task.
//
// Any thread may call anything here, while it holds no lock.
#pragma once

#include <functional>

#include "libomptarget/tasks/generation.h"
#include "support/spin.h"
#include "support/status.h"

namespace gantry {

// A task that has a worker do `work`, once its dependences are met and `may_begin()`, which must
// not wait. `work` waits for that itself where the task cannot be deferred.
void spawn_task(Dependences dependences, std::function<bool()> may_begin,
                std::function<void()> work);

// A task that waits until `is_over(timeout)`, and then has a worker do `work` unless that is null.
// However many are waiting, they occupy no thread.
void spawn_waiting_task(Dependences dependences, std::function<bool(Duration)> is_over,
                        std::function<void()> work = nullptr);

// Returns once `is_over(timeout)`. A long wait becomes a task scheduling point, because libomp
// leaves some tasks to the thread that generated them.
Status wait_among_tasks(const std::function<Result<bool>(Duration)>& is_over);

}  // namespace gantry
