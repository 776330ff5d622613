// Marks a thread as inside the runtime, so that exit and fork know who may hold its locks or be in
// a vendor's library. Every exported function that may do either holds one, and they nest.
//
// Any thread may call anything here.
#pragma once

#include "support/lease_pool.h"

namespace gantry {

class RuntimeEntry {
 public:
  enum class Kind {
    kOrdinary,  // waits while the exit has closed the runtime
    kLoading,   // never waits, because it holds the loader's lock, which exit() needs too
  };

  explicit RuntimeEntry(Kind kind = Kind::kOrdinary);
  RuntimeEntry(const RuntimeEntry&) = delete;
  ~RuntimeEntry() {
    if (slot_ != nullptr) {
      *slot_ = nullptr;
    }
  }

  // Whether the current thread has one, as it may if a kernel or a signal handler calls exit().
  static bool is_under_way();
  static size_t count_other_threads();
  static bool has_had_several_threads();
  // For a thread that is waiting inside: it counts as outside for as long as the exit blocks it.
  static void step_out_while_closed();

  // Whether this is the child of a fork, and another thread of the parent had one at that moment.
  // Then any of the runtime's locks may be held for ever.
  static bool was_cut_short_by_fork();
  // For the child of a fork to call at once.
  static void forget_parents_threads();

  struct Token {};  // each thread that is inside has one

 private:
  void take_token();

  const Kind kind_;
  // Only a thread's outermost entry has these.
  RuntimeEntry** slot_ = nullptr;  // where the thread points at it
  LeasePool<Token>::Lease token_;
};

}  // namespace gantry
