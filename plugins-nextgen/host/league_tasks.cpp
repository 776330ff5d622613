#include "plugins-nextgen/host/league_tasks.h"

#include <cstddef>

#include "plugins-nextgen/host/libomp.h"

namespace gantry::host {
namespace {

// The flag of a task that libomp runs where it is submitted.
constexpr int32_t kUndeferred = 4;

void* allocate_task(void* where, int32_t thread, int32_t flags, size_t task_bytes,
                    size_t shareds_bytes, void* routine) {
  return __kmpc_omp_task_alloc(where, thread, omp_get_level() == 0 ? flags | kUndeferred : flags,
                               task_bytes, shareds_bytes, routine);
}

// To divide a deferred loop, libomp makes tasks of its own, which would lack the flag.
template <auto Run, class... Rest>
void run_taskloop(void* where, int32_t thread, void* task, int32_t is_deferred, uint64_t* lower,
                  uint64_t* upper, int64_t step, int32_t nogroup, int32_t schedule, Rest... rest) {
  // Only the body checks for an empty loop, whose count here has wrapped round in 32 or 64 bits.
  // Divided by a `grainsize`, that would make tasks without end.
  const bool may_be_empty = *upper - *lower >= INT32_MAX;
  Run(where, thread, task, omp_get_level() == 0 ? 0 : is_deferred, lower, upper, step, nogroup,
      may_be_empty ? 0 : schedule, rest...);
}

}  // namespace

uintptr_t guarded_task_maker(std::string_view name) {
  if (name == "__kmpc_omp_task_alloc") {
    return reinterpret_cast<uintptr_t>(&allocate_task);
  }
  if (name == "__kmpc_taskloop") {
    return reinterpret_cast<uintptr_t>(
        static_cast<decltype(&__kmpc_taskloop)>(run_taskloop<__kmpc_taskloop>));
  }
  if (name == "__kmpc_taskloop_5") {
    return reinterpret_cast<uintptr_t>(
        static_cast<decltype(&__kmpc_taskloop_5)>(run_taskloop<__kmpc_taskloop_5>));
  }
  return 0;
}

}  // namespace gantry::host
