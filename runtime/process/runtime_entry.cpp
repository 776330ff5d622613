#include "runtime/process/runtime_entry.h"

#include "runtime/process/exit.h"

namespace gantry {
namespace {

using Tokens = LeasePool<RuntimeEntry::Token>;

// Together, because each thread-local variable of a shared library costs a call.
struct ThisThread {
  RuntimeEntry* outermost = nullptr;
  bool has_entered = false;
};

constinit thread_local ThisThread this_thread;
constinit std::atomic<size_t> threads_ever = 0;
constinit size_t tokens_lost_in_forks = 0;

Tokens& tokens() {
  static auto* const pool = new Tokens;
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
  take_token();
}

// The thread takes its token before it checks the phase, and the exiting thread sets the phase
// before it counts the tokens. So at least one of them sees the other.
void RuntimeEntry::take_token() {
  while (true) {
    token_ = tokens().try_borrow();
    if (!token_) {
      token_ = tokens().add(std::make_unique<Token>());
    }
    if (kind_ == Kind::kLoading || !is_closed_to_this_thread()) [[likely]] {
      return;
    }
    token_ = {};
    wait_while_closed();
  }
}

void RuntimeEntry::step_out_while_closed() {
  RuntimeEntry* const outermost = this_thread.outermost;
  if (outermost != nullptr && is_closed_to_this_thread()) {
    outermost->token_ = {};
    outermost->take_token();
  }
}

bool RuntimeEntry::is_under_way() {
  return this_thread.outermost != nullptr;
}

size_t RuntimeEntry::count_other_threads() {
  return tokens().count_leased() - tokens_lost_in_forks - (is_under_way() ? 1 : 0);
}

bool RuntimeEntry::has_had_several_threads() {
  return threads_ever > 1;
}

bool RuntimeEntry::was_cut_short_by_fork() {
  return tokens_lost_in_forks > 0;
}

void RuntimeEntry::forget_parents_threads() {
  tokens_lost_in_forks += count_other_threads();
}

}  // namespace gantry
