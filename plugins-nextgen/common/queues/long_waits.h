// Lets the layer above hold up the threads that are waiting for a device, as it must before the
// vendor's library goes away. Any thread may set it.
#pragma once

#include <atomic>

namespace gantry {

// If it is set, a waiting thread calls it between two looks at the device, without the queue's
// lock.
inline constinit std::atomic<void (*)()> between_looks = nullptr;

inline void pause_between_looks() {
  if (void (*hold_up)() = between_looks.load(std::memory_order_relaxed)) [[unlikely]] {
    hold_up();
  }
}

}  // namespace gantry
