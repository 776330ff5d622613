// Adds up how long the program's threads wait for devices, once a profiler has asked for that.
//
// Any thread may call anything here.
#pragma once

#include <atomic>

#include "support/spin.h"

namespace gantry {

// The current thread waits while one lives. They nest.
class Waiting {
 public:
  struct Totals {
    uint64_t waits;
    Duration time;
  };

  enum class For {
    kNothing,
    kOwnWork,  // which this thread then ends
    kTasks,    // which any thread that polls them may end
  };

  explicit Waiting(For what)
      : what_(is_counting_.load(std::memory_order_relaxed) ? what : For::kNothing) {
    if (what_ != For::kNothing) [[unlikely]] {
      begin();
    }
  }
  Waiting(const Waiting&) = delete;
  ~Waiting() {
    if (what_ != For::kNothing) [[unlikely]] {
      end();
    }
  }

  // Called once, before any thread can wait.
  static void start_counting();
  // For a thread of Gantry's own, whose waits keep the program from nothing.
  static void leave_out_this_thread();
  // Of the waits that are over, on all threads.
  static Totals totals();

  // For the thread that ends a piece of work: the waiting for it up to that moment that no other
  // piece has claimed. So a wait for several is divided among them, if each claims up to its end.
  static Duration claim(Clock::time_point until);
  // Nothing may claim the waits that this thread has finished.
  static void drop_unclaimed();

 private:
  void begin() const;
  void end() const;

  static inline constinit std::atomic<bool> is_counting_ = false;
  const For what_;
};

}  // namespace gantry
