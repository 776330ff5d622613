#include "runtime/process/exit.h"

#include "plugins-nextgen/common/queues/wait_hook.h"
#include "runtime/process/front_end.h"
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
constexpr auto kPollInterval = std::chrono::milliseconds(1);

constinit std::atomic<ExitPhase> phase = ExitPhase::kRunning;
constinit thread_local bool is_exiting_thread = false;

}  // namespace

void close_runtime() {
  if (phase != ExitPhase::kRunning) {
    return;
  }
  front_end::finish_own_work();
  is_exiting_thread = true;
  phase = ExitPhase::kClosed;
  wait_hook = RuntimeEntry::step_out_while_closed;
  const Clock::time_point deadline = Clock::now() + kTimeToLeave;
  while (RuntimeEntry::count_other_threads() > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(kPollInterval);
  }
}

ExitPhase exit_phase() {
  return phase;
}

bool is_closed_to_this_thread() {
  return phase == ExitPhase::kClosed && !is_exiting_thread;
}

void wait_while_closed() {
  const Clock::time_point deadline = Clock::now() + kTimeToExit;
  while (is_closed_to_this_thread()) {
    std::this_thread::sleep_for(kPollInterval);
    if (Clock::now() >= deadline) {
      phase = ExitPhase::kReopened;
    }
  }
}

void guard_exit() {
  when_a_vendor_loads = note_vendor_loading;
  when_a_vendor_ends = [] {
    close_runtime();
    run_vendor_handlers();
  };
  call_in_forked_child([] { phase = ExitPhase::kRunning; });
}

}  // namespace gantry
