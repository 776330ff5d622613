#include "runtime/process/exit.h"

#include "libomptarget/abi/libomp.h"
#include "plugins-nextgen/common/queues/long_waits.h"
#include "runtime/process/runtime_entry.h"
#include "runtime/process/vendor_handlers.h"
#include "support/plugin/services.h"
#include "support/spin.h"
#include "support/system/fork.h"

namespace gantry {
namespace {

// A thread that stays inside for longer is stuck in a vendor's call, or is running a kernel itself.
constexpr auto kTimeToLeave = std::chrono::seconds(1);
constexpr auto kTimeToExit = std::chrono::seconds(3);
constexpr auto kLookInterval = std::chrono::milliseconds(1);

constinit std::atomic<ExitPhase> phase = ExitPhase::kRunning;
constinit thread_local bool is_exiting_thread = false;
constinit std::atomic<const ExitHooks*> exit_hooks = nullptr;

void close_runtime() {
  if (phase != ExitPhase::kRunning) {
    return;
  }
  exit_hooks.load()->finish_own_tasks();
  is_exiting_thread = true;
  phase = ExitPhase::kClosed;
  between_looks = RuntimeEntry::step_out_while_closed;
  const Clock::time_point deadline = Clock::now() + kTimeToLeave;
  while (RuntimeEntry::count_other_threads() > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(kLookInterval);
  }
}

bool has_ompt_tool() {
  return abi::omp_control_tool(abi::kToolFlush, 0, nullptr) != abi::kNoTool;
}

// libomp frees nothing when the process exits inside a parallel region, so this leaves one open.
void keep_libomp_alive() {
  if (abi::omp_get_level() == 0) {
    abi::GOMP_parallel_start([](void*) {}, nullptr, 2);
  }
}

// The loader runs this after the destructors of all that need us, and before libomp's.
[[gnu::destructor]] void before_libomp_ends() {
  const ExitHooks* const hooks = exit_hooks;
  if (hooks == nullptr) {
    return;
  }
  hooks->finish_own_tasks();
  if (!RuntimeEntry::has_had_several_threads()) {
    return;
  }
  // A tool hears of the end only if libomp shuts down, which is safe while nobody can reach it.
  if (has_ompt_tool() && RuntimeEntry::count_other_threads() == 0 &&
      !hooks->other_threads_have_tasks()) {
    close_runtime();
  } else {
    keep_libomp_alive();
  }
}

}  // namespace

ExitPhase exit_phase() {
  return phase;
}

bool is_closed_to_this_thread() {
  return phase == ExitPhase::kClosed && !is_exiting_thread;
}

void wait_while_closed() {
  const Clock::time_point deadline = Clock::now() + kTimeToExit;
  while (is_closed_to_this_thread()) {
    std::this_thread::sleep_for(kLookInterval);
    if (Clock::now() >= deadline) {
      phase = ExitPhase::kReopened;
    }
  }
}

void guard_exit(const ExitHooks& hooks) {
  exit_hooks = &hooks;
  when_a_vendor_loads = note_vendor_loading;
  when_a_vendor_ends = [] {
    close_runtime();
    run_vendor_handlers();
  };
  call_in_forked_child([] { phase = ExitPhase::kRunning; });
}

}  // namespace gantry
