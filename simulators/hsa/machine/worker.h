// The simulator's threads, and the pace at which they take up work.
//
// Work is late, as it may be on real hardware: it is held back until the host waits for something,
// or for up to a millisecond. A program that forgets to wait then sees old data, while one that
// waits loses almost no time. The machine's lock guards all of this.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "simulators/common/random.h"
#include "simulators/hsa/isa/clock.h"

namespace gantry::sim::hsa {

using Lock = std::unique_lock<std::mutex>;

// The one lock of the whole simulator. Kernels, copies and callbacks run without it.
std::mutex& machine_mutex();

// When a piece of work may start.
struct Hold {
  Clock::time_point until;
  uint64_t hurries;  // it ends early once there have been more than this
};

class Pace {
 public:
  Hold hold(Random& random) const;
  bool has_ended(const Hold& hold) const {
    return hurries_ > hold.hurries || Clock::now() >= hold.until;
  }

  // Ends the holds on the work so far.
  void hurry();
  // While any host thread waits, new work is not held either.
  void begin_waiting();
  void end_waiting() { --waiting_; }

  // Returns early if `wake` is notified.
  void sleep_through(const Hold& hold, std::condition_variable& wake, Lock& lock);

 private:
  uint64_t hurries_ = 0;
  unsigned waiting_ = 0;
  std::set<std::condition_variable*> holding_;
};

// A thread that sleeps while it has nothing to do, and is not started until it first has.
class Worker {
 public:
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  // Must be called before destruction. Lets go of the lock while the thread finishes its step.
  void stop(Lock& lock);

 protected:
  Worker(const char* name, Pace& pace, Random random) : random_(random), name_(name), pace_(pace) {}

  // Does some work, or calls one of the two functions below that sleep.
  virtual void step(Lock& lock) = 0;

  void wake();
  void sleep(Lock& lock) { wake_.wait(lock); }
  // True if the hold had not ended, so that things may have changed.
  bool sleep_if_held(const Hold& hold, Lock& lock);

  std::condition_variable wake_;
  Random random_;

 private:
  void run();

  const char* name_;
  Pace& pace_;
  std::thread thread_;
  bool stopping_ = false;
};

// Lets go of a lock for a scope.
class Unlocked {
 public:
  explicit Unlocked(Lock& lock) : lock_(lock) { lock_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock_.lock(); }

 private:
  Lock& lock_;
};

}  // namespace gantry::sim::hsa
