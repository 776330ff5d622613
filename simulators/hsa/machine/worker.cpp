#include "simulators/hsa/machine/worker.h"

#include <cfenv>

#include "simulators/common/thread.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint32_t kLongestHoldMicroseconds = 1000;
// Now and then work stays held although the host waits, so that it is overtaken.
constexpr uint32_t kStubbornOdds = 16;
constexpr uint32_t kLongestStubbornHoldMicroseconds = 100;

}  // namespace

std::mutex& machine_mutex() {
  static constinit std::mutex mutex;
  return mutex;
}

Hold Pace::hold(Random& random) const {
  bool stubborn = random.one_in(kStubbornOdds);
  std::chrono::microseconds length(
      random.below(stubborn ? kLongestStubbornHoldMicroseconds : kLongestHoldMicroseconds));
  if (stubborn) {
    return {Clock::now() + length, UINT64_MAX};
  }
  return {waiting_ != 0 ? Clock::time_point() : Clock::now() + length, hurries_};
}

void Pace::hurry() {
  ++hurries_;
  for (std::condition_variable* wake : holding_) {
    wake->notify_one();
  }
}

void Pace::begin_waiting() {
  ++waiting_;
  hurry();
}

void Pace::sleep_through(const Hold& hold, std::condition_variable& wake, Lock& lock) {
  holding_.insert(&wake);
  wake.wait_until(lock, hold.until);
  holding_.erase(&wake);
}

void Worker::stop(Lock& lock) {
  stopping_ = true;
  wake_.notify_one();
  std::thread thread = std::move(thread_);
  if (thread.get_id() == std::this_thread::get_id()) {
    thread.detach();
  } else if (thread.joinable()) {
    Unlocked unlocked(lock);
    thread.join();
  }
}

void Worker::wake() {
  if (thread_.joinable() || stopping_) {
    wake_.notify_one();
    return;
  }
  thread_ = start_thread(name_, [this] { run(); });
}

bool Worker::sleep_if_held(const Hold& hold, Lock& lock) {
  if (pace_.has_ended(hold)) {
    return false;
  }
  pace_.sleep_through(hold, wake_, lock);
  return true;
}

void Worker::run() {
  // A program built with -ffast-math would pass on its flushing of subnormal numbers.
  std::fesetenv(FE_DFL_ENV);
  Lock lock(machine_mutex());
  while (!stopping_) {
    step(lock);
  }
}

}  // namespace gantry::sim::hsa
