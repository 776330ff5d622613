#include "device/openmp/unfinished_tasks.h"

#include "device/libc/heap.h"

namespace gantry::device {

// On the heap, with its dependences behind it.
struct UnfinishedTask {
  UnfinishedTask* next;
  Task* task;
  uint32_t family;        // only tasks of one parent depend on one another
  uint32_t groups_since;  // how many task groups that are still open began after it
  int32_t count;
  bool has_run;

  static uint64_t bytes_for(int32_t count) {
    return sizeof(UnfinishedTask) + count * sizeof(Dependence);
  }
  Dependences dependences() const { return {reinterpret_cast<const Dependence*>(this + 1), count}; }
};

namespace {

GANTRY_UNINITIALIZED GANTRY_PER_BLOCK bool block_has_detached_tasks;
uint32_t families_made;

// Null if the current task can have no unfinished descendants.
GANTRY_INLINE inline TaskState* state_with_tasks() {
  return block_has_detached_tasks ? existing_task_state() : nullptr;
}

bool awaits_event(Task* task) {
  bool awaits = atomic_load<Scope::kDevice>(&header_of(task).awaits_event) != 0;
  fence(Scope::kDevice);
  return awaits;
}

bool conflict(const Dependence& first, const Dependence& second) {
  if (((first.kind | second.kind) & Dependence::kAllMemory) != 0) {
    return true;
  }
  bool commute = first.kind == second.kind &&
                 (first.kind == Dependence::kIn || first.kind == Dependence::kInOutSet);
  return first.address == second.address && !commute;
}

// Looks at the tasks from `earlier` up to `end`.
[[gnu::noinline]] bool has_predecessor(const UnfinishedTask* earlier, const UnfinishedTask* end,
                                       uint32_t family, Dependences own) {
  for (; earlier != end; earlier = earlier->next) {
    for (int32_t i = 0; earlier->family == family && i < earlier->count; ++i) {
      for (int32_t j = 0; j < own.count; ++j) {
        if (conflict(earlier->dependences().list[i], own.list[j])) {
          return true;
        }
      }
    }
  }
  return false;
}

[[gnu::noinline]] void adopt(UnfinishedTask* tasks, uint32_t groups_since) {
  if (tasks == nullptr) {
    return;
  }
  UnfinishedTask** end = &own_task_state().unfinished;
  while (*end != nullptr) {
    end = &(*end)->next;
  }
  for (*end = tasks; tasks != nullptr; tasks = tasks->next) {
    tasks->groups_since = groups_since;
  }
}

[[gnu::noinline]] void keep(Task* task, Dependences dependences, bool has_run) {
  TaskState& parent = own_task_state();
  while (parent.family == 0) {
    parent.family = atomic_add<Scope::kDevice>(&families_made, 1U);
  }
  auto* kept =
      static_cast<UnfinishedTask*>(allocate_or_fail(UnfinishedTask::bytes_for(dependences.count)));
  *kept = {nullptr, task, parent.family, 0, dependences.count, has_run};
  __builtin_memcpy(kept + 1, dependences.list, dependences.count * sizeof(Dependence));
  adopt(kept, 0);
}

GANTRY_INLINE inline void finish(Task* task, Dependences dependences) {
  UnfinishedTask* left = end_task(task);
  if (block_has_detached_tasks) {
    adopt(left, 0);
    if (awaits_event(task)) {
      keep(task, dependences, true);
      return;
    }
  }
  destroy_task(task);
}

// Runs one task, or forgets one that is complete. False if neither can be done.
[[gnu::noinline]] bool advance(TaskState& state) {
  for (UnfinishedTask** link = &state.unfinished; *link != nullptr; link = &(*link)->next) {
    UnfinishedTask* kept = *link;
    if (kept->has_run && !awaits_event(kept->task)) {
      *link = kept->next;
      destroy_task(kept->task);
      release(kept, UnfinishedTask::bytes_for(kept->count));
      return true;
    }
    if (!kept->has_run &&
        !has_predecessor(state.unfinished, kept, kept->family, kept->dependences())) {
      kept->has_run = true;
      begin_task(kept->task);
      adopt(end_task(kept->task), kept->groups_since);
      return true;
    }
  }
  return false;
}

template <class IsAwaited>
[[gnu::noinline]] void advance_past(TaskState& state, IsAwaited is_awaited) {
  for (const UnfinishedTask* kept = state.unfinished; kept != nullptr;) {
    if (!is_awaited(state, *kept)) {
      kept = kept->next;
      continue;
    }
    if (!advance(state)) {
      pause();
    }
    kept = state.unfinished;
  }
}

// Returns once no unfinished task is one that the caller waits for.
template <class IsAwaited>
GANTRY_INLINE inline void await_tasks(IsAwaited is_awaited) {
  if (TaskState* state = state_with_tasks()) {
    advance_past(*state, is_awaited);
  }
}

GANTRY_INLINE inline void count_groups(int32_t change) {
  TaskState* state = state_with_tasks();
  for (UnfinishedTask* kept = state != nullptr ? state->unfinished : nullptr; kept != nullptr;
       kept = kept->next) {
    kept->groups_since += change;
  }
}

}  // namespace

GANTRY_INLINE void reset_unfinished_tasks() {
  block_has_detached_tasks = false;
}

GANTRY_INLINE void detach_task(Task* task) {
  block_has_detached_tasks = true;
  header_of(task).awaits_event = 1;
}

void fulfill_event(Task* task) {
  fence(Scope::kDevice);
  atomic_store<Scope::kDevice>(&header_of(task).awaits_event, 0U);
}

void submit_task(Task* task, Dependences dependences) {
  header_of(task).has_more_parts = true;
  run_ready_tasks();
  const TaskState* parent = state_with_tasks();
  if (parent != nullptr &&
      has_predecessor(parent->unfinished, nullptr, parent->family, dependences)) {
    keep(task, dependences, false);
    return;
  }
  begin_task(task);
  finish(task, dependences);
}

// Its dependences are no longer known, so every later sibling that has any must wait for it.
void end_undeferred_task(Task* task) {
  const Dependence everything = {.kind = Dependence::kAllMemory};
  finish(task, {&everything, 1});
}

GANTRY_INLINE void run_ready_tasks() {
  TaskState* state = state_with_tasks();
  while (state != nullptr && advance(*state)) {
  }
}

GANTRY_INLINE void await_children() {
  await_tasks([](const TaskState& state, const UnfinishedTask& kept) {
    return kept.family == state.family;
  });
}

GANTRY_INLINE void await_predecessors(Dependences dependences) {
  await_tasks([&](const TaskState& state, const UnfinishedTask& kept) {
    return has_predecessor(&kept, kept.next, state.family, dependences);
  });
}

GANTRY_INLINE void await_all_tasks() {
  await_tasks([](const TaskState&, const UnfinishedTask&) { return true; });
}

GANTRY_INLINE void begin_task_group() {
  count_groups(1);
}

GANTRY_INLINE void end_task_group() {
  await_tasks([](const TaskState&, const UnfinishedTask& kept) { return kept.groups_since == 0; });
  count_groups(-1);
}

}  // namespace gantry::device
