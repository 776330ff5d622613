// Tasks that outlast the call that submits them: detached ones, and those that depend on them.
//
// Each stays with the thread that made it, which runs it in one of the waits here. Only
// `fulfill_event` is for any thread. In a kernel that detaches nothing, all of this folds away.
#pragma once

#include "device/openmp/task.h"

namespace gantry::device {

// As the compiler describes one.
struct Dependence {
  static constexpr uint8_t kIn = 0x1;
  static constexpr uint8_t kInOutSet = 0x8;
  static constexpr uint8_t kAllMemory = 0x80;

  uintptr_t address;
  uint64_t bytes;
  uint8_t kind;
};

struct Dependences {
  const Dependence* list;
  int32_t count;
};

// For every thread when a kernel starts. A block barrier must follow.
void reset_unfinished_tasks();

// Before the task is submitted.
void detach_task(Task* task);
void fulfill_event(Task* task);

// These two take the task over. The second is for one whose body compiled code has called itself.
void submit_task(Task* task, Dependences dependences);
void end_undeferred_task(Task* task);

void run_ready_tasks();
void await_children();
void await_predecessors(Dependences dependences);
void await_all_tasks();
void begin_task_group();
void end_task_group();

}  // namespace gantry::device
