// What we call in libomp.
#pragma once

#include "libomptarget/abi/records.h"

namespace gantry::abi {

enum OffloadPolicy : int32_t { kOffloadDisabled, kOffloadDefault, kOffloadMandatory };

struct Task;
using TaskRoutine = int32_t (*)(int32_t thread, Task* task);

struct Task {
  void* shareds;
  TaskRoutine routine;
  int32_t part;
  TaskRoutine destructors;
  void* priority;
};

constexpr Ident kNowhere = {.source = ";unknown;unknown;0;0;;"};
constexpr int32_t kTaskTied = 0x1;
constexpr int32_t kTaskRunsAtOnce = 0x4;  // on whichever thread finds its dependences met
constexpr int32_t kTaskHasDestructors = 0x8;
constexpr int32_t kTaskProxy = 0x10;
constexpr int32_t kTaskDetachable = 0x40;
constexpr int kSoftPause = 1;
constexpr int kHardPause = 2;
constexpr int kToolFlush = 3;
constexpr int kNoTool = -2;

#pragma GCC visibility push(default)
extern "C" {

int omp_control_tool(int command, int modifier, void* argument);
void omp_fulfill_event(void* event);
int omp_get_cancellation();
int omp_get_default_device();
int omp_get_level();
int omp_get_num_threads();
double omp_get_wtime();
int omp_in_explicit_task();
int omp_in_final();
void omp_set_default_device(int device);
size_t kmp_get_stacksize_s();
void kmp_set_defaults(const char* settings);
// Returns on the new team's primary thread, inside the region.
void GOMP_parallel_start(void (*work)(void*), void* argument, unsigned threads);
int32_t __kmpc_omp_taskwait(const Ident* where, int32_t thread);
int32_t __kmpc_omp_taskyield(const Ident* where, int32_t thread, int32_t end_part);
int __kmpc_pause_resource(int kind);
OffloadPolicy __kmpc_get_target_offload();
int32_t __kmpc_global_thread_num(const Ident* where);
// An address inside libomp's record of the current task.
void** __kmpc_omp_get_target_async_handle_ptr(int32_t thread);
void __kmpc_barrier(const Ident* where, int32_t thread);
void __kmpc_taskgroup(const Ident* where, int32_t thread);
void __kmpc_taskloop(const Ident* where, int32_t thread, Task* task, int32_t is_deferred,
                     uint64_t* lower, uint64_t* upper, int64_t step, int32_t nogroup,
                     int32_t schedule, uint64_t grain, void* duplicate);
void __kmpc_taskloop_5(const Ident* where, int32_t thread, Task* task, int32_t is_deferred,
                       uint64_t* lower, uint64_t* upper, int64_t step, int32_t nogroup,
                       int32_t schedule, uint64_t grain, int32_t is_strict, void* duplicate);
void* __kmpc_task_allow_completion_event(const Ident* where, int32_t thread, Task* task);
void __kmpc_proxy_task_completed_ooo(Task* task);
Task* __kmpc_omp_task_alloc(const Ident* where, int32_t thread, int32_t flags, size_t task_bytes,
                            size_t shareds_bytes, TaskRoutine routine);
Task* __kmpc_omp_target_task_alloc(const Ident* where, int32_t thread, int32_t flags,
                                   size_t task_bytes, size_t shareds_bytes, TaskRoutine routine,
                                   int64_t device);
int32_t __kmpc_omp_task(const Ident* where, int32_t thread, Task* task);
void __kmpc_omp_task_begin_if0(const Ident* where, int32_t thread, Task* task);
int32_t __kmpc_omp_task_with_deps(const Ident* where, int32_t thread, Task* task, int32_t count,
                                  Dependence* dependences, int32_t noalias_count,
                                  Dependence* noalias);
void __kmpc_omp_wait_deps(const Ident* where, int32_t thread, int32_t count,
                          Dependence* dependences, int32_t noalias_count, Dependence* noalias);
void __kmpc_omp_taskwait_deps_51(const Ident* where, int32_t thread, int32_t count,
                                 Dependence* dependences, int32_t noalias_count,
                                 Dependence* noalias, int32_t nowait);
}
#pragma GCC visibility pop

}  // namespace gantry::abi
