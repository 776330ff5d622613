// All that Gantry does about fork(), from one handler and in this order:
//
//   1. The fork waits for other threads' ForkDelays.
//   2. It takes every ForkSafeMutex.
//   3. Both processes release them.
//   4. The child calls the functions of `call_in_forked_child`, oldest first.
#pragma once

#include <mutex>

namespace gantry {

// Keeps fork() away from vendor calls that load or unload libraries. Those hold locks of libc's
// that a child would find still held, such as the one on the exit handlers, so its exit() would
// hang. Any thread may make one, but not while it holds a ForkSafeMutex.
//
// Neither side waits longer than five seconds, because other libraries' fork handlers take locks
// in an order that is unknown here.
class ForkDelay {
 public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
};

// A mutex that the child finds unlocked, with its data whole. It is never destroyed. Its holder
// does nothing slow, and neither takes nor makes another of its kind.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
};

// Any thread may call it. `reset` runs on the child's only thread.
void call_in_forked_child(void (*reset)());

}  // namespace gantry
