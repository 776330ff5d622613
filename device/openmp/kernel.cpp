// A kernel's start and end.
#include "device/openmp/kernel.h"

#include "device/openmp/task_state.h"
#include "device/openmp/team.h"
#include "device/openmp/unfinished_tasks.h"
#include "device/openmp/workers.h"

namespace gantry::device {

namespace known {
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK Mode mode;
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK bool is_sparse;
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK bool has_teams_reduction;
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint64_t launch_bits;
}  // namespace known

namespace {

GANTRY_INLINE inline uint32_t lanes_per_thread() {
  return lanes_run_in_lockstep() && known::is_sparse ? warp_size() : 1;
}

}  // namespace

GANTRY_INLINE Mode kernel_mode() {
  return known::mode;
}

GANTRY_INLINE bool is_generic() {
  return kernel_mode() == Mode::kGeneric;
}

GANTRY_INLINE LaunchWord launch_word() {
  return LaunchWord(known::launch_bits);
}

GANTRY_INLINE uint32_t thread_number() {
  return thread_in_block() >> __builtin_ctz(lanes_per_thread());
}

GANTRY_INLINE uint32_t thread_count() {
  return block_threads() >> __builtin_ctz(lanes_per_thread());
}

GANTRY_INLINE uint32_t threads_per_warp() {
  return lanes_per_thread() == 1 ? warp_size() : 1;
}

GANTRY_INLINE bool threads_run_in_lockstep() {
  return lanes_run_in_lockstep() && !known::is_sparse;
}

GANTRY_INLINE uint32_t main_thread() {
  return (thread_count() - 1) & ~(threads_per_warp() - 1);
}

GANTRY_INLINE uint32_t thread_limit() {
  return thread_count() - (is_generic() ? threads_per_warp() : 0);
}

extern "C" {

// It stays a call until the link has dropped those that it can.
[[gnu::noinline]] void __gantry_aligned_barrier() {
  aligned_block_barrier();
}

GANTRY_INLINE Role __gantry_start_kernel(Mode mode, uint32_t is_sparse,
                                         uint32_t has_teams_reduction, uint64_t launch_bits) {
  known::mode = mode;
  known::is_sparse = is_sparse != 0;
  known::has_teams_reduction = has_teams_reduction != 0;
  known::launch_bits = launch_bits;
  if ((thread_in_block() & (lanes_per_thread() - 1)) != 0 ||
      (mode == Mode::kSerial && thread_number() != 0)) {
    return Role::kNone;
  }
  reset_team();
  reset_task_states();
  reset_unfinished_tasks();
  if (mode != Mode::kSerial) {
    __gantry_aligned_barrier();
  }
  if (mode != Mode::kGeneric || thread_number() == main_thread()) {
    return Role::kSerialCode;
  }
  return thread_number() < thread_limit() ? Role::kWorker : Role::kNone;
}

GANTRY_INLINE void __kmpc_target_deinit() {
  await_all_tasks();
  end_implicit_task();
  if (is_generic()) {
    dismiss_workers();
  }
}

// Whether the caller is the thread that has the effects of a converted kernel's serial code.
GANTRY_INLINE uint32_t __gantry_is_first_thread() {
  return thread_number() == 0 ? 1 : 0;
}

GANTRY_INLINE uint32_t __kmpc_get_hardware_thread_id_in_block() {
  return thread_number();
}

// Compiled code uses this as an upper bound on thread numbers, and as the chunk of a `distribute
// parallel for` that names no dist_schedule. Each chunk ends in a reduction across the team, so a
// larger answer is how such a loop gets faster while a chunk that was asked for stays as it is.
GANTRY_INLINE uint32_t __kmpc_get_hardware_num_threads_in_block() {
  return thread_count() * (known::has_teams_reduction ? launch_word().iterations_per_thread() : 1);
}

uint32_t __kmpc_get_warp_size() {
  return warp_size();
}

GANTRY_INLINE int8_t __kmpc_is_spmd_exec_mode() {
  return is_generic() ? 0 : 1;
}

// The host has already applied the first two, and a GPU has no places.
void __kmpc_push_num_teams(Ident*, int32_t, int32_t, int32_t) {}
void __kmpc_set_thread_limit(Ident*, int32_t, int32_t) {}
void __kmpc_push_proc_bind(Ident*, int32_t, int32_t) {}

}  // extern "C"
}  // namespace gantry::device
