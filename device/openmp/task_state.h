// What OpenMP keeps for each task, and most kernels never use.
//
// A task gets a state only when it first needs one. States live on the heap, in a stack for each
// thread, and only that thread changes them. In a kernel that makes none, all of this folds away.
#pragma once

#include "device/openmp/kernel.h"

namespace gantry::device {

// The values of omp_sched_t.
enum class Schedule : uint8_t { kStatic = 1, kDynamic = 2, kGuided = 3, kAuto = 4 };

// The internal control variables, which a task inherits.
struct Controls {
  uint32_t threads = 0;  // zero for as many as there are
  uint32_t chunk = 1;    // zero for the schedule's own
  Schedule schedule = Schedule::kStatic;
  bool monotonic = false;
  bool may_be_active = true;
  uintptr_t allocator = 1;  // omp_default_mem_alloc
};

// One thread's view of a loop whose chunks it asks for. Iterations count from 0.
struct DispatchedLoop {
  uint64_t lower;  // the program's number for iteration 0
  uint64_t count;
  uint64_t chunk;
  uint64_t first;  // what remains of the chunk that the thread claimed last
  uint64_t end;
  Schedule schedule = Schedule::kStatic;
  bool ordered;
  bool has_claimed;
  bool waits_for_earlier;
};

struct Doacross;
struct TaskReduction;
struct UnfinishedTask;

struct TaskState {
  uint32_t outer;  // the next in the stack, as `task_state.cpp` encodes it
  uint16_t level;  // of nesting
  bool is_explicit = false;
  bool is_final = false;
  Controls controls;
  DispatchedLoop loop;
  Doacross* doacross = nullptr;
  const TaskReduction* reductions = nullptr;  // those with the `task` modifier
  uint32_t reduction_count = 0;
  uint32_t family = 0;  // the mark of its children in `unfinished`, once it has any
  UnfinishedTask* unfinished = nullptr;  // its descendants, oldest first
};

// For every thread when a kernel starts. A block barrier must follow.
void reset_task_states();
// False only if the caller has no state and inherits none.
bool any_task_states();

// The current task's, or failing that the nearest enclosing task's, or null.
const TaskState* inherited_task_state();
Controls current_controls();
// The current task's, or null.
TaskState* existing_task_state();
// The current task's, made if need be.
TaskState& own_task_state();
const TaskState* outer_task_state(const TaskState& state);

// Lets this kernel have states. It comes before the two below, which enclose an explicit task.
void allow_task_states();
TaskState& push_task_state();
void pop_task_state();
// Before the nesting level goes back down.
void end_implicit_task();

}  // namespace gantry::device
