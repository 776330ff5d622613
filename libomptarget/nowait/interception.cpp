#include "libomptarget/nowait/interception.h"

#include "libomptarget/nowait/record_guard.h"
#include "libomptarget/nowait/target_task.h"
#include "libomptarget/tasks/batch.h"
#include "libomptarget/tasks/progress.h"
#include "libomptarget/tasks/workers.h"
#include "support/log.h"
#include "support/system/imports.h"

namespace gantry {
namespace {

using abi::Dependence;
using abi::Ident;

// The compilers never pass any in the second list. Not inlined, so that its callers keep no frame
// and libomp sees the program's own return address, which it gives to tools.
[[gnu::noinline]] void with_both_lists(void (*use)(Dependences), int32_t count, Dependence* list,
                                       int32_t noalias_count, Dependence* noalias) {
  use(Dependences(list, count));
  if (noalias_count > 0) {
    use(Dependences(noalias, noalias_count));
  }
}

// A region without `nowait` is such a task if it has `depend`, `in_reduction` or `thread_limit`.
abi::Task* allocate_task(const Ident* where, int32_t thread, int32_t flags, size_t task_bytes,
                         size_t shareds_bytes, abi::TaskRoutine routine) {
  // It has no private variables. Nor have those that libomp makes, and submits without telling us.
  if (task_bytes <= sizeof(abi::Task)) {
    return abi::__kmpc_omp_task_alloc(where, thread, flags, task_bytes, shareds_bytes, routine);
  }
  return guard_record(abi::__kmpc_omp_task_alloc(where, thread, flags, guarded_bytes(task_bytes),
                                                 shareds_bytes, routine),
                      task_bytes);
}

abi::Task* allocate_target_task(const Ident* /*where*/, int32_t /*thread*/, int32_t flags,
                                size_t task_bytes, size_t shareds_bytes, abi::TaskRoutine routine,
                                int64_t device) {
  return TargetTask::allocate({flags, task_bytes, shareds_bytes, routine, device});
}

void begin_undeferred_task(const Ident* where, int32_t thread, abi::Task* task) {
  check_guarded_record();
  abi::__kmpc_omp_task_begin_if0(where, thread, task);
}

int32_t submit_task(const Ident* where, int32_t thread, abi::Task* task) {
  check_guarded_record();
  if (!TargetTask::owns(task)) {
    return abi::__kmpc_omp_task(where, thread, task);
  }
  TargetTask::submit(task, {});
  return 0;
}

[[gnu::noinline]] void submit_target_task(abi::Task* task, Dependences list, Dependences noalias) {
  DependenceTable::DependenceList all(list.begin(), list.end());
  all.insert(all.end(), noalias.begin(), noalias.end());
  TargetTask::submit(task, std::move(all));
}

int32_t submit_dependent_task(const Ident* where, int32_t thread, abi::Task* task, int32_t count,
                              Dependence* list, int32_t noalias_count, Dependence* noalias) {
  check_guarded_record();
  if (TargetTask::owns(task)) {
    submit_target_task(task, Dependences(list, count), Dependences(noalias, noalias_count));
    return 0;
  }
  with_both_lists(before_host_task, count, list, noalias_count, noalias);
  return abi::__kmpc_omp_task_with_deps(where, thread, task, count, list, noalias_count, noalias);
}

[[gnu::noinline]] void wait_among_our_tasks(const Ident* where, int32_t thread, int32_t count,
                                            Dependence* list, int32_t noalias_count,
                                            Dependence* noalias, int32_t nowait) {
  const SelectiveWait selective;
  with_both_lists(before_wait, count, list, noalias_count, noalias);
  abi::__kmpc_omp_taskwait_deps_51(where, thread, count, list, noalias_count, noalias, nowait);
}

void wait_for_dependences(const Ident* where, int32_t thread, int32_t count, Dependence* list,
                          int32_t noalias_count, Dependence* noalias, int32_t nowait) {
  check_guarded_record();
  (Siblings::any_exist() ? wait_among_our_tasks : abi::__kmpc_omp_taskwait_deps_51)(
      where, thread, count, list, noalias_count, noalias, nowait);
}

void wait_for_dependences_50(const Ident* where, int32_t thread, int32_t count, Dependence* list,
                             int32_t noalias_count, Dependence* noalias) {
  wait_for_dependences(where, thread, count, list, noalias_count, noalias, 0);
}

void begin_taskgroup(const Ident* where, int32_t thread) {
  before_taskgroup();
  abi::__kmpc_taskgroup(where, thread);
}

void run_taskloop(const Ident* where, int32_t thread, abi::Task* task, int32_t is_deferred,
                  uint64_t* lower, uint64_t* upper, int64_t step, int32_t nogroup, int32_t schedule,
                  uint64_t grain, void* duplicate) {
  check_guarded_record();
  before_taskloop();
  abi::__kmpc_taskloop(where, thread, task, is_deferred, lower, upper, step, nogroup, schedule,
                       grain, duplicate);
}

void run_taskloop_51(const Ident* where, int32_t thread, abi::Task* task, int32_t is_deferred,
                     uint64_t* lower, uint64_t* upper, int64_t step, int32_t nogroup,
                     int32_t schedule, uint64_t grain, int32_t is_strict, void* duplicate) {
  check_guarded_record();
  before_taskloop();
  abi::__kmpc_taskloop_5(where, thread, task, is_deferred, lower, upper, step, nogroup, schedule,
                         grain, is_strict, duplicate);
}

// While libomp knows another initial thread, as each of ours is, a hard pause frees the caller's
// state and goes on using it. OpenMP lets a hard pause keep as much as a soft one does.
int pause_host(int kind) {
  return abi::__kmpc_pause_resource(kind == abi::kHardPause ? abi::kSoftPause : kind);
}

}  // namespace

void intercept_tasks() {
  // The last two make tasks that the others must be in place for.
  const Replacement replacements[] = {
      {abi::__kmpc_pause_resource, pause_host},
      {abi::__kmpc_omp_task, submit_task},
      {abi::__kmpc_omp_task_begin_if0, begin_undeferred_task},
      {abi::__kmpc_omp_task_with_deps, submit_dependent_task},
      {abi::__kmpc_omp_taskwait_deps_51, wait_for_dependences},
      {abi::__kmpc_omp_wait_deps, wait_for_dependences_50},
      {abi::__kmpc_taskgroup, begin_taskgroup},
      {abi::__kmpc_taskloop, run_taskloop},
      {abi::__kmpc_taskloop_5, run_taskloop_51},
      {abi::__kmpc_omp_task_alloc, allocate_task},
      {abi::__kmpc_omp_target_task_alloc, allocate_target_task},
  };
  if (const Status bound = interpose(replacements); !bound.ok()) {
    log(GANTRY_LOG_WARN, "nowait constructs are left to libomp's helper threads: {}",
        bound.message());
    return;
  }
  allow_deferring();
  call_in_forked_child([] {
    forget_parents_tasks();
    forget_parents_progress();
    forget_parents_workers();
  });
}

}  // namespace gantry
