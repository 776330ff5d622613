// The tasks by which Gantry speaks to libomp. Each is a child of the caller's current task.
#pragma once

#include <memory>
#include <span>

#include "libomptarget/abi/libomp.h"

namespace gantry {

inline int32_t libomp_thread() {
  return abi::__kmpc_global_thread_num(&abi::kNowhere);
}

class LibompCallbacks {
 public:
  virtual ~LibompCallbacks() = default;
  // libomp leaves this out if the task has been cancelled.
  virtual void run(abi::Task* /*task*/) {}
  // Always called, and last, before libomp releases the task's successors.
  virtual void end() = 0;
};

abi::Task* allocate_libomp_task(int32_t flags, std::unique_ptr<LibompCallbacks> callbacks);
// The task has abi::kTaskDetachable, and is not over before the event is fulfilled. It must be
// untied, because libomp finishes it from the queue of any thread, where a tied task may block that
// thread's own tasks, or be blocked by them.
void* detach(abi::Task* task);
void submit_to_libomp(abi::Task* task, std::span<abi::Dependence> dependences);
// Leaves the task for a scheduling point, even in a team of one, where libomp would run it at once.
// No other unfinished task uses `token`.
void submit_deferred(abi::Task* task, const void* token);
// The same, in a larger team whose queue may be full.
void submit_past_full_queue(abi::Task* task, const void* token);
void wait_in_libomp_for(abi::Dependence dependence);

// A task that does nothing, and lasts until the event that this gives is fulfilled.
void* spawn_placeholder(std::span<abi::Dependence> dependences);

inline abi::Dependence writing(const void* address) {
  return {reinterpret_cast<intptr_t>(address), 1, abi::kDependInOut};
}

}  // namespace gantry
