// libomp's hidden helper threads, which run nowait constructs, and what it takes to outlive them.
//
// Any thread may call anything here.
#pragma once

#include <cstdint>

#include "libomptarget/base/libomp.h"

namespace gantry {

// Zero if the user has turned them off.
int32_t helper_thread_count();
// By libomp's number for it.
inline bool is_helper_thread(int32_t thread) {
  return thread >= 1 && thread <= helper_thread_count();
}
bool is_helper_thread();

// A deferred task has reached the runtime, so the helpers may exist.
void note_use_of_helper_threads();
bool were_helper_threads_used();
// As __kmpc_omp_target_task_alloc, which gives a task for the helpers.
abi::Task* allocate_target_task(const abi::Ident* where, int32_t thread, int32_t flags,
                                size_t task_bytes, size_t shareds_bytes,
                                int32_t (*routine)(int32_t, abi::Task*), int64_t device);
// From now on, that gives the current thread an ordinary task of its own.
void keep_tasks_from_helper_threads();

// libomp carries its helpers' records into the child of a fork, but not the threads. The child
// calls this at once.
void disown_helper_threads();
bool are_helper_threads_disowned();
// Keeps libomp's destructor from waiting for the helpers, which may be gone or busy for ever.
void excuse_helper_threads();

}  // namespace gantry
