// Keeps fork() away from vendor calls that load or unload libraries. Those hold locks of libc's
// that a child finds still held, such as the one on the exit handlers, so that its exit() hangs.
#pragma once

namespace gantry {

// While one exists, a fork() on another thread waits. Any thread may make one, but not while it
// holds a ForkSafeMutex.
//
// Neither side waits longer than five seconds: others' fork handlers take locks in an order that
// is unknown here.
class ForkDelay {
 public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
};

}  // namespace gantry
