#include "device/openmp/workers.h"

#include "device/libc/heap.h"
#include "device/openmp/task_state.h"
#include "device/openmp/team.h"

namespace gantry::device {

// The optimiser builds its loop from the first four of these and __kmpc_get_warp_size, and silently
// drops parallel regions if one is gone by then. So our own loop calls them, and does not inline
// them.
extern "C" {

uint32_t __kmpc_get_hardware_num_threads_in_block();
uint32_t __kmpc_get_hardware_thread_id_in_block();
void __kmpc_barrier_simple_spmd(Ident*, int32_t);

[[gnu::noinline]] void __kmpc_barrier_simple_generic(Ident*, int32_t) {
  block_barrier();
}

[[gnu::noinline]] bool __kmpc_kernel_parallel(void** work) {
  *work = exchange.work;
  if (*work == nullptr || thread_in_block() >= exchange.team_size) {
    return false;
  }
  set_nesting_level(1);
  return true;
}

[[gnu::noinline]] void __kmpc_kernel_end_parallel() {
  end_implicit_task();
}

void __kmpc_get_shared_variables(void*** arguments) {
  *arguments = exchange.arguments;
}

}  // extern "C"

namespace {

GANTRY_INLINE inline void worker_loop() {
  using Wrapper = void (*)(uint16_t, uint32_t);
  if (thread_in_block() + warp_size() >= __kmpc_get_hardware_num_threads_in_block()) {
    return;
  }
#if __clang_major__ < 22
  // Never true here. LLVM 19 adds calls of these two when it converts a kernel at link time,
  // without checking that they are still there.
  if (pin_here(0) != 0) {
    [[clang::noinline]] __kmpc_barrier_simple_spmd(nullptr,
                                                   __kmpc_get_hardware_thread_id_in_block());
  }
#endif
  while (true) {
    __kmpc_barrier_simple_generic(nullptr, 0);
    void* work = nullptr;
    bool takes_part = __kmpc_kernel_parallel(&work);
    if (work == nullptr) {
      return;
    }
    if (takes_part) {
      reinterpret_cast<Wrapper>(work)(0, thread_in_block());
      __kmpc_kernel_end_parallel();
    }
    __kmpc_barrier_simple_generic(nullptr, 0);
  }
}

}  // namespace

GANTRY_INLINE int32_t become_worker(bool run_loop_here) {
  // The optimiser's loop ends any thread with a number past the workers'.
  if (thread_in_block() > main_thread()) {
    return INT32_MAX;
  }
  if (run_loop_here) {
    worker_loop();
  }
  return thread_in_block();
}

GANTRY_INLINE void run_on_workers(void* work, void** arguments, uint64_t count) {
  // `arguments` is on the main thread's stack, which no other thread can read.
  bool spills = count > Exchange::kInlineArguments;
  auto** visible = static_cast<void**>(spills ? allocate_or_fail(count * sizeof(void*))
                                              : (void*)exchange.inline_arguments);
  for (uint64_t i = 0; i < count; ++i) {
    visible[i] = arguments[i];
  }
  exchange.arguments = visible;
  exchange.work = work;
  block_barrier();
  block_barrier();
  if (spills) {
    release(visible, count * sizeof(void*));
  }
}

void dismiss_workers() {
  exchange.work = nullptr;
  block_barrier();
}

}  // namespace gantry::device
