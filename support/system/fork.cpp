#include "support/system/fork.h"

#include <pthread.h>

#include <atomic>
#include <vector>

#include "support/spin.h"

namespace gantry {
namespace {

constexpr std::chrono::seconds kLongestDelay{5};
constexpr std::chrono::microseconds kNap{200};

// These are counters and not a reader-writer lock, which a child could not release for its parent.
constinit std::atomic<int> delaying_threads = 0;
constinit std::atomic<int> forking_threads = 0;
constinit thread_local int own_delays = 0;

struct Lists {
  std::vector<ForkSafeMutex*> mutexes;
  std::vector<void (*)()> resets;
};
constinit std::mutex lists_mutex;  // held across the fork
constinit Lists* lists = nullptr;

int own_share() {
  return own_delays > 0 ? 1 : 0;
}

void before_fork() {
  ++forking_threads;
  const Clock::time_point deadline = Clock::now() + kLongestDelay;
  while (delaying_threads > own_share() && Clock::now() < deadline) {
    std::this_thread::sleep_for(kNap);
  }
  lists_mutex.lock();
  std::ranges::for_each(lists->mutexes, &std::mutex::lock);
}

void release_mutexes() {
  std::ranges::for_each(lists->mutexes, &std::mutex::unlock);
  lists_mutex.unlock();
}

void in_parent() {
  release_mutexes();
  --forking_threads;
}

void in_child() {
  release_mutexes();
  forking_threads = 0;
  delaying_threads = own_share();
  for (void (*reset)() : lists->resets) {
    reset();
  }
}

void install_handlers() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    lists = new Lists;
    pthread_atfork(before_fork, in_parent, in_child);
  });
}

}  // namespace

ForkDelay::ForkDelay() {
  install_handlers();
  if (own_delays > 0) {
    ++own_delays;
    return;
  }
  const Clock::time_point deadline = Clock::now() + kLongestDelay;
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

ForkSafeMutex::ForkSafeMutex() {
  install_handlers();
  std::scoped_lock lock(lists_mutex);
  lists->mutexes.push_back(this);
}

void call_in_forked_child(void (*reset)()) {
  install_handlers();
  std::scoped_lock lock(lists_mutex);
  lists->resets.push_back(reset);
}

}  // namespace gantry
