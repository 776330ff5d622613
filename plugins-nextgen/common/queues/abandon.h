// Work on a lost device never completes, so the plugin's objects there are never safe to destroy.
#pragma once

#include <atomic>

namespace gantry {

// Keeps one reachable, which tells a leak checker that it was not forgotten. Any thread may call
// it.
inline void abandon(const void* handle) {
  struct Kept {
    const void* handle;
    Kept* earlier;
  };
  static constinit std::atomic<Kept*> last = nullptr;
  auto* kept = new Kept{handle, nullptr};
  kept->earlier = last.exchange(kept);
}

}  // namespace gantry
