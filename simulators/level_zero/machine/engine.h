// Who runs the scheduler, and when: as late as a program can tolerate.
//
// A thread that waits or polls does the work itself, and stops as soon as it has what it wanted.
// That keeps a seed's order the same from run to run. Work that nobody asks for is picked up a few
// milliseconds later by a thread of our own, which sleeps otherwise.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "simulators/level_zero/machine/scheduler.h"

namespace gantry::sim::ze {

using Lock = std::unique_lock<std::mutex>;

class Engine {
 public:
  explicit Engine(Scheduler& scheduler);

  // The machine's one lock. All the rest is called with it held.
  Lock lock();

  // To be called when a command may have become ready.
  void wake();
  // Says whether `is_done` holds by the end of the timeout. May let go of the lock meanwhile.
  bool wait(Lock& lock, uint64_t timeout_nanoseconds, const std::function<bool()>& is_done);

 private:
  using Clock = std::chrono::steady_clock;

  void drive(Lock& lock, Clock::time_point deadline, const std::function<bool()>& is_done);
  Scheduler::Step step();
  void run_in_background();

  Scheduler& scheduler_;
  Random random_;
  std::mutex mutex_;
  std::atomic<uint32_t> callers_at_the_door_ = 0;
  std::condition_variable changed_;
  std::condition_variable background_wake_;
  bool has_background_thread_ = false;
  bool is_background_asleep_ = false;
  bool is_driven_ = false;
  uint64_t steps_ = 0;
  uint32_t idle_steps_ = 0;
};

}  // namespace gantry::sim::ze
