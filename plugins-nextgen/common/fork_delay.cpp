#include "plugins-nextgen/common/fork_delay.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace gantry {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLongestWait{5};
constexpr std::chrono::microseconds kNap{200};

// Counts, because a child could not release a reader-writer lock that its parent took.
constinit std::atomic<int> delaying_threads = 0;
constinit std::atomic<int> forking_threads = 0;
constinit thread_local int own_delays = 0;

int own_share() {
  return own_delays > 0 ? 1 : 0;
}

void before_fork() {
  ++forking_threads;
  const Clock::time_point deadline = Clock::now() + kLongestWait;
  while (delaying_threads > own_share() && Clock::now() < deadline) {
    std::this_thread::sleep_for(kNap);
  }
}

void in_parent() {
  --forking_threads;
}

void in_child() {
  forking_threads = 0;
  delaying_threads = own_share();
}

}  // namespace

ForkDelay::ForkDelay() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(before_fork, in_parent, in_child); });
  if (own_delays > 0) {
    ++own_delays;
    return;
  }
  const Clock::time_point deadline = Clock::now() + kLongestWait;
  ++delaying_threads;
  while (forking_threads > 0 && Clock::now() < deadline) {
    --delaying_threads;
    std::this_thread::sleep_for(kNap);
    ++delaying_threads;
  }
  own_delays = 1;
}

ForkDelay::~ForkDelay() {
  if (--own_delays == 0) {
    --delaying_threads;
  }
}

}  // namespace gantry
