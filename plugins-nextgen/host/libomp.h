// What this plugin calls in libomp.
#pragma once

#include <cstddef>
#include <cstdint>

// Weak, because a process that only drives the plugin's table has no libomp.
#define GANTRY_IN_LIBOMP extern "C" [[gnu::weak, gnu::visibility("default")]]
GANTRY_IN_LIBOMP int omp_get_level();
GANTRY_IN_LIBOMP int omp_get_max_threads();
GANTRY_IN_LIBOMP void omp_set_num_threads(int threads);
GANTRY_IN_LIBOMP int omp_get_dynamic();
GANTRY_IN_LIBOMP void omp_set_dynamic(int dynamic);
GANTRY_IN_LIBOMP int omp_get_max_active_levels();
GANTRY_IN_LIBOMP void omp_set_max_active_levels(int levels);
GANTRY_IN_LIBOMP void omp_set_nested(int nested);
GANTRY_IN_LIBOMP void omp_get_schedule(uint32_t* kind, int* chunk);
GANTRY_IN_LIBOMP void omp_set_schedule(uint32_t kind, int chunk);
GANTRY_IN_LIBOMP uint64_t __kmpc_get_parent_taskid();
GANTRY_IN_LIBOMP void* __kmpc_omp_task_alloc(void* where, int32_t thread, int32_t flags,
                                             size_t task_bytes, size_t shareds_bytes,
                                             void* routine);
GANTRY_IN_LIBOMP void __kmpc_taskloop(void* where, int32_t thread, void* task, int32_t is_deferred,
                                      uint64_t* lower, uint64_t* upper, int64_t step,
                                      int32_t nogroup, int32_t schedule, uint64_t grain,
                                      void* duplicate);
GANTRY_IN_LIBOMP void __kmpc_taskloop_5(void* where, int32_t thread, void* task,
                                        int32_t is_deferred, uint64_t* lower, uint64_t* upper,
                                        int64_t step, int32_t nogroup, int32_t schedule,
                                        uint64_t grain, int32_t is_strict, void* duplicate);
