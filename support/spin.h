// What a thread does between two looks at something that another is about to finish.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace gantry {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

inline void spin_once(Duration waited) {
  // By now the other side may be a thread that needs this core.
  if (waited > std::chrono::microseconds(50)) {
    std::this_thread::yield();
    return;
  }
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

// For a lock that is held for microseconds, which is less than it takes to sleep and be woken.
template <class Mutex>
class BrieflyHeld : public Mutex {
 public:
  void lock() {
    constexpr int kTries = 500;
    for (int tried = 0; tried < kTries; ++tried) {
      if (Mutex::try_lock()) {
        return;
      }
      spin_once({});
    }
    Mutex::lock();
  }
};

// Sleeps for a small fraction of the wait so far, which bounds what it can add to that wait.
inline void nap(Duration waited) {
  std::this_thread::sleep_for(std::min<Duration>(waited / 64, std::chrono::milliseconds(1)));
}

}  // namespace gantry
