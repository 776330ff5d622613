// A kernel's start and end.
#include "device/openmp/kernel.h"

#include "device/openmp/task_state.h"
#include "device/openmp/team.h"
#include "device/openmp/workers.h"

namespace gantry::device {
namespace {

GANTRY_UNINITIALIZED GANTRY_PER_BLOCK Mode kernel_mode;
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK bool kernel_may_nest;
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK bool kernel_has_teams_reduction;
GANTRY_UNINITIALIZED void* GANTRY_PER_BLOCK kernel_launch_word;

constexpr int32_t kRunUserCode = -1;

}  // namespace

bool is_generic() {
  return kernel_mode == Mode::kGeneric;
}

bool is_converted() {
  return kernel_mode == Mode::kConverted;
}

bool may_nest() {
  return kernel_may_nest;
}

LaunchWord launch_word() {
  return LaunchWord(reinterpret_cast<uintptr_t>(kernel_launch_word));
}

uint32_t main_thread() {
  return (block_threads() - 1) & ~(warp_size() - 1);
}

uint32_t thread_limit() {
  if (!is_generic()) {
    return block_threads();
  }
  return block_threads() > warp_size() ? block_threads() - warp_size() : 1;
}

extern "C" {

GANTRY_INLINE int32_t __kmpc_target_init(const KernelConfiguration* configuration, void* launch) {
  kernel_mode = configuration->mode;
  kernel_may_nest = configuration->may_nest;
  kernel_has_teams_reduction = configuration->reduction_record_bytes != 0;
  kernel_launch_word = launch;
  reset_task_states();
  aligned_block_barrier();
  set_nesting_level(0);

  if (configuration->mode != Mode::kGeneric || thread_in_block() == main_thread()) {
    return kRunUserCode;
  }
  return become_worker(configuration->needs_worker_loop);
}

GANTRY_INLINE void __kmpc_target_deinit() {
  end_implicit_task();
  if (is_generic()) {
    dismiss_workers();
  }
}

// Calls pass this number back to the runtime, which has no use for it.
int32_t __kmpc_global_thread_num(Ident*) {
  return thread_in_block();
}

// A converted kernel's serial code calls this just before thread 0 makes a store for everyone. The
// optimiser puts a barrier only after that store, though others may yet have to load the old value.
GANTRY_INLINE uint32_t __kmpc_get_hardware_thread_id_in_block() {
  if (is_converted() && nesting_level() == 0) {
    aligned_block_barrier();
  }
  return pin_here(thread_in_block());
}

// Compiled code uses this as an upper bound on thread numbers, and as the chunk of a `distribute
// parallel for` that names no dist_schedule. Each chunk ends in a reduction across the team, so a
// larger answer is how such a loop gets faster while a chunk that was asked for stays as it is.
[[gnu::noinline]] uint32_t __kmpc_get_hardware_num_threads_in_block() {
  return block_threads() * (kernel_has_teams_reduction ? launch_word().iterations_per_thread() : 1);
}

// The optimiser's worker loop calls this. A call of ours would be folded to a constant, and so
// would not keep the function until then.
[[gnu::used]] uint32_t __kmpc_get_warp_size() {
  return warp_size();
}

int8_t __kmpc_is_spmd_exec_mode() {
  return is_generic() ? 0 : 1;
}

// The host has already applied these.
void __kmpc_push_num_teams(Ident*, int32_t, int32_t, int32_t) {}
void __kmpc_set_thread_limit(Ident*, int32_t, int32_t) {}

}  // extern "C"
}  // namespace gantry::device
