// Lets the layer above block the threads that are waiting for a device, as it must before the
// vendor's library goes away. Any thread may set it.
#pragma once

#include <atomic>

namespace gantry {

// If it is set, a waiting thread calls it between two polls of the device, without the queue's
// lock.
inline constinit std::atomic<void (*)()> wait_hook = nullptr;

inline void call_wait_hook() {
  if (void (*hook)() = wait_hook.load(std::memory_order_relaxed)) [[unlikely]] {
    hook();
  }
}

}  // namespace gantry
