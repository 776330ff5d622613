#include "libomptarget/process/exit_gate.h"

#include <vector>

#include "libomptarget/process/helper_threads.h"
#include "libomptarget/process/imports.h"
#include "plugins-nextgen/common/long_waits.h"
#include "support/log.h"
#include "support/spin.h"

namespace gantry {
namespace {

using Passes = LeasePool<Visit::Pass>;

// A thread that is inside for longer is waiting for a long kernel, and is held where it is.
constexpr auto kTimeToFinish = std::chrono::milliseconds(100);
// One that cannot be held even then is running a kernel itself, and must not delay the exit.
constexpr auto kTimeToLeave = std::chrono::seconds(1);
constexpr auto kTimeToExit = std::chrono::seconds(3);
constexpr auto kLookInterval = std::chrono::milliseconds(1);

constinit thread_local int visit_depth = 0;
constinit thread_local bool has_visited = false;
constinit thread_local bool is_exiting_thread = false;
constinit std::atomic<size_t> visitors_ever = 0;
constinit std::atomic<bool> closed = false;
constinit std::atomic<bool> holds_helpers = false;
constinit std::atomic<size_t> held_inside = 0;
constinit std::atomic<bool> has_met_a_visitor = false;
constinit size_t passes_lost_in_forks = 0;

Passes& passes() {
  static auto* const pool = new Passes;
  return *pool;
}

// Adds the free passes to `held`, and counts the others that are not the current thread's.
size_t count_visitors(std::vector<Passes::Lease>& held) {
  while (Passes::Lease pass = passes().try_borrow()) {
    held.push_back(std::move(pass));
  }
  size_t all = 0;
  passes().for_each([&](const Visit::Pass&) { ++all; });
  return all - held.size() - passes_lost_in_forks - (Visit::is_under_way() ? 1 : 0);
}

Passes::Lease take_pass() {
  Passes::Lease pass = passes().try_borrow();
  return pass ? std::move(pass) : passes().add(std::make_unique<Visit::Pass>());
}

bool must_wait(Visit::Kind kind) {
  if (is_exiting_thread || kind == Visit::Kind::kLoading) {
    return false;
  }
  has_met_a_visitor = true;
  return kind == Visit::Kind::kOrdinary || holds_helpers || !is_helper_thread();
}

void let_visitors_leave(Duration time) {
  std::vector<Passes::Lease> held;
  const Clock::time_point deadline = Clock::now() + time;
  while (count_visitors(held) > held_inside && Clock::now() < deadline) {
    has_met_a_visitor = true;
    std::this_thread::sleep_for(kLookInterval);
  }
}

abi::Task* allocate_task_at_the_gate(const abi::Ident* where, int32_t thread, int32_t flags,
                                     size_t task_bytes, size_t shareds_bytes,
                                     int32_t (*routine)(int32_t, abi::Task*), int64_t device) {
  const Visit visit;
  return allocate_target_task(where, thread, flags, task_bytes, shareds_bytes, routine, device);
}

// The helpers will be held or ended, so no more tasks may go to them. With libomp's own switch for
// that, other threads' taskwait would no longer wait for the tasks that they have already.
void gate_nowait_constructs() {
  keep_tasks_from_helper_threads();
  const Status bound = rebind_clients_import(
      {"__kmpc_omp_target_task_alloc", reinterpret_cast<void*>(allocate_task_at_the_gate)});
  if (!bound.ok()) {
    log(GANTRY_LOG_INFO, "a nowait construct will delay the exit: {}", bound.message());
  }
}

void hold_inside() {
  ++held_inside;
  wait_if_exit_gate_is_closed();
  --held_inside;
}

}  // namespace

Visit::Visit(Kind kind) : depth_(visit_depth) {
  if (kind == Kind::kDeferred) {
    note_use_of_helper_threads();
  }
  if (depth_ == 0) {
    if (!has_visited) [[unlikely]] {
      has_visited = true;
      ++visitors_ever;
    }
    // In this order, either the gate's closer misses the pass or we see the gate closed.
    pass_ = take_pass();
    while (closed && must_wait(kind)) [[unlikely]] {
      pass_ = {};
      wait_if_exit_gate_is_closed();
      pass_ = take_pass();
    }
  }
  ++depth_;
}

bool Visit::is_under_way() {
  return visit_depth > 0;
}

bool Visit::was_cut_short_by_fork() {
  return passes_lost_in_forks > 0;
}

void Visit::forget_parents_threads() {
  std::vector<Passes::Lease> held;
  passes_lost_in_forks += count_visitors(held);
  closed = false;
  between_looks = nullptr;
  held_inside = 0;
  has_met_a_visitor = false;
}

bool close_exit_gate() {
  is_exiting_thread = true;
  if (!closed) {
    holds_helpers = were_helper_threads_used();
    closed = true;
    if (holds_helpers) {
      gate_nowait_constructs();
    }
    let_visitors_leave(kTimeToFinish);
    between_looks = hold_inside;
    let_visitors_leave(kTimeToLeave);
  }
  return has_met_a_visitor;
}

bool does_a_visitor_come() {
  const Clock::time_point deadline = Clock::now() + kTimeToFinish;
  while (!has_met_a_visitor && Clock::now() < deadline) {
    std::this_thread::sleep_for(kLookInterval);
  }
  return has_met_a_visitor;
}

bool has_had_several_visitors() {
  return visitors_ever > 1;
}

void wait_if_exit_gate_is_closed() {
  const Clock::time_point deadline = Clock::now() + kTimeToExit;
  while (closed && !is_exiting_thread) {
    std::this_thread::sleep_for(kLookInterval);
    if (Clock::now() >= deadline) {
      closed = false;
    }
  }
}

}  // namespace gantry
