// What a thread does between two looks at something that another is about to finish.
#pragma once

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

}  // namespace gantry
