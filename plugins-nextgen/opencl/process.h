// How a driver gets on with the rest of the process: its signals, its libraries and its exit.
#pragma once

#include <pthread.h>

#include "plugins-nextgen/opencl/hardware.h"

namespace gantry::opencl {

// PoCL keeps all of a group's private memory on the stack of one of its threads, with no check.
constexpr size_t kPoclStackBytes = 256 * kMiB;

// While it lives, a new thread that asks for no size has a stack of that many bytes. PoCL starts
// its threads when it is first asked for its devices. Only the pages that they touch take memory.
class LargeStacks {
 public:
  LargeStacks();
  LargeStacks(const LargeStacks&) = delete;
  ~LargeStacks();

 private:
  pthread_attr_t before_{};
};

// For `init`, which holds the dynamic loader's lock.
void settle_driver(const Hardware& device);

// Refuses a thread that would wait for ever for a kernel. Any thread may call it.
Status check_may_run_kernels(const Hardware& device);

}  // namespace gantry::opencl
