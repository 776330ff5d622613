#include "simulators/hsa/kfd/scheduler.h"

#include <sys/prctl.h>

#include "simulators/common/thread.h"

namespace gantry::sim::hsa::kfd {
namespace {

// A doorbell is a plain store, which nothing reports, so the thread looks again and again.
constexpr std::chrono::microseconds kShortestSleep(10);
constexpr std::chrono::microseconds kLongestSleep(2000);

}  // namespace

Scheduler::Scheduler() {
  start_thread("sim-gpus", [this] { run(); }).detach();
}

std::unique_lock<std::mutex> Scheduler::pause() {
  ++contenders_;
  std::unique_lock lock(mutex_);
  --contenders_;
  contenders_.notify_one();
  return lock;
}

void Scheduler::run() {
  // Linux would otherwise add 50 microseconds to every sleep.
  prctl(PR_SET_TIMERSLACK, 1UL);
  std::unique_lock lock(mutex_);
  std::chrono::nanoseconds sleep = kShortestSleep;
  while (true) {
    bool has_worked = false;
    for (auto next = queues.begin(); next != queues.end();) {
      const uint32_t id = next->first;
      has_worked |= next->second->step();
      // A mutex is not fair, and this thread would win it back every time.
      if (const uint32_t waiting = contenders_; waiting != 0) {
        lock.unlock();
        contenders_.wait(waiting);
        lock.lock();
      }
      next = queues.upper_bound(id);
    }
    if (has_worked || hurried_.wait_for(lock, sleep) == std::cv_status::no_timeout) {
      sleep = kShortestSleep;
    } else {
      sleep = std::min<std::chrono::nanoseconds>(sleep + sleep / 4, kLongestSleep);
    }
  }
}

}  // namespace gantry::sim::hsa::kfd
