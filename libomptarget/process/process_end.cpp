#include "libomptarget/process/process_end.h"

#include <atomic>
#include <cstdlib>

#include "libomptarget/base/libomp.h"
#include "libomptarget/process/call_stack.h"
#include "libomptarget/process/exit_gate.h"
#include "libomptarget/process/helper_threads.h"

namespace gantry {
namespace {

constinit std::atomic<bool> has_devices = false;

// An OMPT tool is told of the end only if libomp shuts down.
bool has_tool() {
  return abi::omp_control_tool(abi::kToolFlush, 0, nullptr) != abi::kNoTool;
}

// libomp frees nothing when the process exits inside a parallel region, so this leaves one open.
void keep_libomp_alive() {
  if (abi::omp_get_level() == 0) {
    abi::GOMP_parallel_start([](void*) {}, nullptr, 2);
  }
}

// The dynamic linker runs this after the destructors of all that need us, and before libomp's.
[[gnu::destructor]] void before_libomp_ends() {
  if (!has_devices) {
    return;
  }
  finish_own_tasks();
  const bool others_are_busy = close_exit_gate();
  // The gate does not see a thread that is between constructs, or hands them to the helpers.
  const bool may_be_busy =
      others_are_busy || (has_had_several_visitors() && (!has_tool() || does_a_visitor_come()));
  if (may_be_busy) {
    keep_libomp_alive();
  }
  // This comes last, because libomp may then keep its own lock while it waits for a held helper.
  if (may_be_busy || are_helper_threads_disowned()) {
    excuse_helper_threads();
  }
}

}  // namespace

void finish_own_tasks() {
  if (!Visit::is_under_way() && abi::omp_get_level() == 0 && !is_called_by_signal()) {
    abi::__kmpc_omp_taskwait(nullptr, abi::__kmpc_global_thread_num(nullptr));
  }
}

void guard_exit() {
  has_devices = true;
  std::atexit([] {
    finish_own_tasks();
    close_exit_gate();
  });
}

}  // namespace gantry
