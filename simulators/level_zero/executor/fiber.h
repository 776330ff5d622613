// A stack that code can be suspended on. It may be resumed by any thread, one at a time.
//
// swapcontext() would make a system call for each switch, and a kernel makes millions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gantry::sim::ze {

class Fiber {
 public:
  Fiber() = default;
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { release(); }

  // Takes a stack from a pool. `body` runs at the first resume(), and never returns.
  void start(void (*body)());
  // Gives the stack back, without unwinding it.
  void release();
  bool is_started() const { return top_ != 0; }

  void resume();
  // Called on the fiber: goes back to resume()'s caller.
  void suspend();

  // The part of the stack that translated code may use. There is more below, for the simulator.
  uint64_t bottom() const { return bottom_; }
  uint64_t top() const { return top_; }

 private:
  uint64_t bottom_ = 0;
  uint64_t top_ = 0;
  void* saved_ = nullptr;  // the stack pointer of whichever side is not running
};

}  // namespace gantry::sim::ze
