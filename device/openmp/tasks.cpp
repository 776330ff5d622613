// What compiled code calls for explicit tasks. Each runs at once, on the thread that makes it,
// unless it depends on one that is unfinished. That takes a detached task.
#include "device/openmp/unfinished_tasks.h"

namespace gantry::device {

// One variable of a task reduction, as the compiler describes it.
struct TaskReduction {
  void* own_copy;
  void* original;
  uint64_t bytes;
  void* functions[3];
  uint32_t flags;
};

namespace {

using DuplicateTask = void (*)(Task* copy, Task* pattern, int32_t is_last);

enum class TaskloopClause : int32_t { kNone, kGrainsize, kNumTasks };

struct Taskloop {
  Task* pattern;
  uint64_t* lower;  // these two point into `pattern`
  uint64_t* upper;
  DuplicateTask duplicate;

  void run_slice(uint64_t first, uint64_t length) const {
    const TaskHeader& header = header_of(pattern);
    Task* task = allocate_task(header.flags, header.bytes, header.alignment);
    __builtin_memcpy(task, pattern, header.bytes);
    auto* words = reinterpret_cast<uint64_t*>(task);
    words[lower - reinterpret_cast<uint64_t*>(pattern)] = first;
    words[upper - reinterpret_cast<uint64_t*>(pattern)] = first + length - 1;
    if (duplicate != nullptr) {
      duplicate(task, pattern, first + length - 1 == *upper ? 1 : 0);
    }
    submit_task(task, {});
  }

  // Each task has its own firstprivate variables, so a program can tell how the loop was divided.
  [[gnu::noinline]] void run(TaskloopClause clause, uint64_t value, bool strict) const {
    // Only the body checks for an empty loop, whose count here has wrapped round in 32 or 64 bits.
    uint64_t count = *upper - *lower + 1;
    if (count > INT32_MAX) {
      clause = TaskloopClause::kNone;
    }
    value = max<uint64_t>(value, 1);
    bool exact_grain = strict && clause == TaskloopClause::kGrainsize;
    uint64_t tasks = 1;
    if (clause == TaskloopClause::kNumTasks) {
      tasks = value;
    } else if (clause == TaskloopClause::kGrainsize) {
      tasks = max<uint64_t>(count / value, 1);
    }
    for (uint64_t done = 0; done < count; --tasks) {
      uint64_t length = exact_grain ? min(value, count - done) : (count - done - 1) / tasks + 1;
      run_slice(*lower + done, length);
      done += length;
    }
    destroy_task(pattern);
  }
};

}  // namespace

extern "C" {

GANTRY_INLINE Task* __kmpc_omp_task_alloc(Ident*, int32_t, int32_t flags, uint64_t task_bytes,
                                          uint64_t shared_bytes, TaskFunction body) {
  allow_task_states();
  task_bytes = divide_up(task_bytes, kGranuleBytes) * kGranuleBytes;
  // The compiler does not tell the record's alignment, but its size is a multiple of that.
  constexpr uint64_t kLargestAlignment = 4096;
  uint64_t alignment = min(task_bytes & -task_bytes, kLargestAlignment);
  Task* task = allocate_task(flags, task_bytes + shared_bytes, alignment);
  task->shared_variables = reinterpret_cast<char*>(task) + task_bytes;
  task->body = body;
  task->part = 0;
  return task;
}

// An untied task's body runs in parts, and asks for the next by submitting the task again.
int32_t __kmpc_omp_task(Ident*, int32_t, Task* task) {
  if (header_of(task).is_running) {
    header_of(task).has_more_parts = true;
  } else {
    submit_task(task, {});
  }
  return 0;
}

int32_t __kmpc_omp_task_with_deps(Ident*, int32_t, Task* task, int32_t count,
                                  const Dependence* dependences, int32_t, void*) {
  submit_task(task, {dependences, count});
  return 0;
}

// Compiled code calls the body itself between these two.
void __kmpc_omp_task_begin_if0(Ident*, int32_t, Task* task) {
  begin_task(task);
}

void __kmpc_omp_task_complete_if0(Ident*, int32_t, Task* task) {
  end_undeferred_task(task);
}

void __kmpc_taskloop_5(Ident*, int32_t, Task* pattern, int32_t /*condition*/, uint64_t* lower,
                       uint64_t* upper, int64_t /*step*/, int32_t /*nogroup*/,
                       TaskloopClause clause, uint64_t value, int32_t strict,
                       DuplicateTask duplicate) {
  Taskloop{pattern, lower, upper, duplicate}.run(clause, value, strict != 0);
}

void __kmpc_taskloop(Ident*, int32_t, Task* pattern, int32_t /*condition*/, uint64_t* lower,
                     uint64_t* upper, int64_t /*step*/, int32_t /*nogroup*/, TaskloopClause clause,
                     uint64_t value, DuplicateTask duplicate) {
  Taskloop{pattern, lower, upper, duplicate}.run(clause, value, false);
}

void __kmpc_taskgroup(Ident*, int32_t) {
  begin_task_group();
}

void __kmpc_end_taskgroup(Ident*, int32_t) {
  end_task_group();
}

void __kmpc_omp_wait_deps(Ident*, int32_t, int32_t count, const Dependence* dependences, int32_t,
                          void*) {
  await_predecessors({dependences, count});
}

void __kmpc_omp_taskwait_deps_51(Ident*, int32_t, int32_t count, const Dependence* dependences,
                                 int32_t, void*, int32_t) {
  await_predecessors({dependences, count});
}

int32_t __kmpc_omp_taskwait(Ident*, int32_t) {
  await_children();
  return 0;
}

int32_t __kmpc_omp_taskyield(Ident*, int32_t, int32_t) {
  run_ready_tasks();
  return 0;
}

int32_t __kmpc_omp_reg_task_with_affinity(Ident*, int32_t, Task*, int32_t, void*) {
  return 0;
}

GANTRY_INLINE Task* __kmpc_task_allow_completion_event(Ident*, int32_t, Task* task) {
  detach_task(task);
  return task;
}

void omp_fulfill_event(Task* task) {
  fulfill_event(task);
}

// The tasks of a group run one after another, so they accumulate straight into the variable.
void* __kmpc_taskred_init(int32_t, int32_t /*count*/, TaskReduction* variables) {
  return variables;
}

// With the `task` modifier, each thread's tasks accumulate into that thread's copy.
void* __kmpc_taskred_modifier_init(Ident*, int32_t, int32_t /*is_worksharing*/, int32_t count,
                                   TaskReduction* variables) {
  TaskState& state = own_task_state();
  state.reductions = variables;
  state.reduction_count = count;
  return variables;
}

void __kmpc_task_reduction_modifier_fini(Ident*, int32_t, int32_t /*is_worksharing*/) {
  own_task_state().reduction_count = 0;
}

void* __kmpc_task_reduction_get_th_data(int32_t, void* /*group*/, void* variable) {
  for (const TaskState* state = existing_task_state(); state != nullptr;
       state = outer_task_state(*state)) {
    for (uint32_t i = 0; i < state->reduction_count; ++i) {
      if (state->reductions[i].original == variable) {
        return state->reductions[i].own_copy;
      }
    }
  }
  return variable;
}

}  // extern "C"
}  // namespace gantry::device
