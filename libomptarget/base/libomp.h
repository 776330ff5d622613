// What we call in libomp.
#pragma once

#include "libomptarget/base/abi.h"

namespace gantry::abi {

enum OffloadPolicy : int32_t { kOffloadDisabled, kOffloadDefault, kOffloadMandatory };

struct Task {
  void* shareds;
  int32_t (*routine)(int32_t thread, Task* task);
  int32_t part;
  int32_t (*destructors)(int32_t thread, Task* task);
  void* priority;
};

constexpr Ident kNowhere = {.source = ";unknown;unknown;0;0;;"};
constexpr int32_t kTaskTied = 0x1;
constexpr int32_t kTaskHasDestructors = 0x8;
constexpr int kToolFlush = 3;
constexpr int kNoTool = -2;

#pragma GCC visibility push(default)
extern "C" {

int omp_control_tool(int command, int modifier, void* argument);
int omp_get_default_device();
int omp_get_level();
int omp_get_num_threads();
double omp_get_wtime();
int omp_in_final();
int omp_in_parallel();
void omp_set_default_device(int device);
void kmp_set_defaults(const char* settings);
// Returns on the new team's primary thread, inside the region.
void GOMP_parallel_start(void (*work)(void*), void* argument, unsigned threads);
int32_t __kmpc_omp_taskwait(const Ident* where, int32_t thread);
int32_t __kmpc_omp_taskyield(const Ident* where, int32_t thread, int32_t end_part);
OffloadPolicy __kmpc_get_target_offload();
int32_t __kmpc_global_thread_num(const Ident* where);
// If the current task leaves a handle here, libomp calls __tgt_target_nowait_query until it is
// gone.
void** __kmpc_omp_get_target_async_handle_ptr(int32_t thread);
bool __kmpc_omp_has_task_team(int32_t thread);
Task* __kmpc_omp_task_alloc(const Ident* where, int32_t thread, int32_t flags, size_t task_bytes,
                            size_t shareds_bytes, int32_t (*routine)(int32_t, Task*));
Task* __kmpc_omp_target_task_alloc(const Ident* where, int32_t thread, int32_t flags,
                                   size_t task_bytes, size_t shareds_bytes,
                                   int32_t (*routine)(int32_t, Task*), int64_t device);
int32_t __kmpc_omp_task(const Ident* where, int32_t thread, Task* task);
int32_t __kmpc_omp_task_with_deps(const Ident* where, int32_t thread, Task* task, int32_t count,
                                  Dependence* dependences, int32_t noalias_count,
                                  Dependence* noalias);
void __kmpc_omp_wait_deps(const Ident* where, int32_t thread, int32_t count,
                          Dependence* dependences, int32_t noalias_count, Dependence* noalias);
}
#pragma GCC visibility pop

}  // namespace gantry::abi
