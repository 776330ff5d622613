#include "runtime/process/runtime_entry.h"

#include "runtime/process/exit.h"

namespace gantry {
namespace {

using Passes = LeasePool<RuntimeEntry::Pass>;

// Together, because each thread-local variable of a shared library costs a call.
struct ThisThread {
  RuntimeEntry* outermost = nullptr;
  bool has_entered = false;
};

constinit thread_local ThisThread this_thread;
constinit std::atomic<size_t> threads_ever = 0;
constinit size_t passes_lost_in_forks = 0;

Passes& passes() {
  static auto* const pool = new Passes;
  return *pool;
}

}  // namespace

RuntimeEntry::RuntimeEntry(Kind kind) : kind_(kind) {
  ThisThread& thread = this_thread;
  if (thread.outermost != nullptr) {
    return;
  }
  thread.outermost = this;
  slot_ = &thread.outermost;
  if (!thread.has_entered) [[unlikely]] {
    thread.has_entered = true;
    ++threads_ever;
  }
  take_pass();
}

// The pass comes first, so either the exiting thread counts it or this thread sees the closure.
void RuntimeEntry::take_pass() {
  while (true) {
    pass_ = passes().try_borrow();
    if (!pass_) {
      pass_ = passes().add(std::make_unique<Pass>());
    }
    if (kind_ == Kind::kLoading || !is_closed_to_this_thread()) [[likely]] {
      return;
    }
    pass_ = {};
    wait_while_closed();
  }
}

void RuntimeEntry::step_out_while_closed() {
  RuntimeEntry* const outermost = this_thread.outermost;
  if (outermost != nullptr && is_closed_to_this_thread()) {
    outermost->pass_ = {};
    outermost->take_pass();
  }
}

bool RuntimeEntry::is_under_way() {
  return this_thread.outermost != nullptr;
}

size_t RuntimeEntry::count_other_threads() {
  return passes().count_leased() - passes_lost_in_forks - (is_under_way() ? 1 : 0);
}

bool RuntimeEntry::has_had_several_threads() {
  return threads_ever > 1;
}

bool RuntimeEntry::was_cut_short_by_fork() {
  return passes_lost_in_forks > 0;
}

void RuntimeEntry::forget_parents_threads() {
  passes_lost_in_forks += count_other_threads();
}

}  // namespace gantry
