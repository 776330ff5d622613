#include "simulators/level_zero/machine/engine.h"

#include "simulators/common/thread.h"

namespace gantry::sim::ze {
namespace {

using namespace std::chrono_literals;

constexpr auto kLateness = 3ms;
// Spinning kernels get this many steps at full speed, in case they are only counting.
constexpr uint32_t kStepsBeforeNapping = 16;
constexpr auto kNap = 300us;
constexpr auto kDoorHeldOpen = 50us;
// A thread that wakes from a wait needs the lock too, and cannot be counted.
constexpr auto kLongestHold = 2ms;
constexpr uint64_t kLongestTimeoutNanoseconds = uint64_t{1} << 60;

}  // namespace

Engine::Engine(Scheduler& scheduler) : scheduler_(scheduler), random_(options().seed, UINT64_MAX) {}

Lock Engine::lock() {
  ++callers_at_the_door_;
  Lock lock(mutex_);
  --callers_at_the_door_;
  return lock;
}

void Engine::wake() {
  changed_.notify_all();
  if (!std::exchange(has_background_thread_, true)) {
    start_thread("gantry-sim-ze", [this] { run_in_background(); }).detach();
  }
  if (is_background_asleep_) {
    background_wake_.notify_one();
  }
}

Scheduler::Step Engine::step() {
  // This may be a thread of the program's, which a real driver would leave idle. A signal handler
  // that calls exit() must not find it inside malloc.
  const ProgramSignalsBlocked blocked;
  ++steps_;
  Scheduler::Step step = scheduler_.step();
  idle_steps_ = step == Scheduler::Step::kOnlySpun ? idle_steps_ + 1 : 0;
  if (step == Scheduler::Step::kFinishedOne) {
    changed_.notify_all();
  }
  return step;
}

void Engine::drive(Lock& lock, Clock::time_point deadline, const std::function<bool()>& is_done) {
  is_driven_ = true;
  Clock::time_point next_pause = Clock::now() + kLongestHold;
  while (scheduler_.has_ready_work()) {
    step();
    if (is_done() || Clock::now() >= deadline) {
      break;
    }
    // A mutex is not fair: without the pause, a long kernel would keep other threads out.
    if (idle_steps_ > kStepsBeforeNapping) {
      changed_.wait_for(lock, kNap);
    } else if (callers_at_the_door_ != 0 || Clock::now() >= next_pause) {
      changed_.wait_for(lock, kDoorHeldOpen);
      next_pause = Clock::now() + kLongestHold;
    }
  }
  is_driven_ = false;
  changed_.notify_all();
}

bool Engine::wait(Lock& lock, uint64_t timeout_nanoseconds, const std::function<bool()>& is_done) {
  if (timeout_nanoseconds == 0) {
    if (!is_done() && !is_driven_ && scheduler_.has_ready_work() && random_.one_in(2)) {
      step();
    }
    return is_done();
  }
  Clock::time_point deadline = Clock::now() + std::chrono::nanoseconds(std::min(
                                                  timeout_nanoseconds, kLongestTimeoutNanoseconds));
  while (!is_done()) {
    if (!is_driven_ && scheduler_.has_ready_work()) {
      drive(lock, deadline, is_done);
    } else {
      changed_.wait_until(lock, deadline);
    }
    if (Clock::now() >= deadline) {
      return is_done();
    }
  }
  return true;
}

void Engine::run_in_background() {
  Lock held = lock();
  while (true) {
    is_background_asleep_ = true;
    background_wake_.wait(held, [&] { return scheduler_.has_ready_work(); });
    is_background_asleep_ = false;

    uint64_t steps_before = steps_;
    background_wake_.wait_for(held, kLateness);
    if (steps_ == steps_before && !is_driven_) {
      drive(held, Clock::time_point::max(), [] { return false; });
    }
  }
}

}  // namespace gantry::sim::ze
