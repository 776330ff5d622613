// Keeps other threads out of the runtime while exit() tears down libomp and the vendors' libraries.
//
// Every exported function that may call one of those holds a Visit. Once the gate has closed, a new
// visit waits for the process to end. If that takes seconds, the exit is evidently waiting for the
// visitor, and the gate opens again. Any thread may call anything here.
#pragma once

#include "support/lease_pool.h"

namespace gantry {

class Visit {
 public:
  enum class Kind {
    kOrdinary,
    // In a deferred task. It waits only if libomp's helper threads were in use before the gate
    // closed, since otherwise the task is the exiting thread's own.
    kDeferred,
    // Under the dynamic linker's lock, which exit() needs too, so it does not wait.
    kLoading,
  };

  explicit Visit(Kind kind = Kind::kOrdinary);
  Visit(const Visit&) = delete;
  ~Visit() { --depth_; }

  // Whether the current thread has one, as it may if a kernel or a signal handler calls exit().
  static bool is_under_way();
  // Whether this is the child of a fork, and another thread of the parent had one at that moment.
  // Then any of the runtime's locks may be held for ever.
  static bool was_cut_short_by_fork();

  // For the child of a fork to call at once.
  static void forget_parents_threads();

  struct Pass {};

 private:
  int& depth_;
  LeasePool<Pass>::Lease pass_;  // held by a thread's outermost visit
};

// Closes it to all threads but the caller's, and gives those inside a moment to leave. True if any
// was inside, or has come since it first closed.
bool close_exit_gate();
// Waits a moment at the closed gate, for a thread that was between two visits.
bool does_a_visitor_come();
// Whether several threads have ever come. One that is between two visits may still be using libomp.
bool has_had_several_visitors();
// For a thread that has failed, maybe only because the gate closed behind it.
void wait_if_exit_gate_is_closed();

}  // namespace gantry
