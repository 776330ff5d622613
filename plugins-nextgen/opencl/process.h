// How a driver gets on with the rest of the process: its signals, its libraries and its exit.
#pragma once

#include <pthread.h>

#include <array>
#include <csignal>

#include "plugins-nextgen/opencl/hardware.h"

namespace gantry::opencl {

// PoCL keeps all of a group's private memory on the stack of one of its threads, with no check.
// Valid once a DriversStarting has been made.
size_t pocl_stack_bytes();

// For `init`, while the drivers start. A new thread that asks for no size meanwhile gets a large
// stack, of which only the pages that it touches take memory. Afterwards the program gets
// back the signals that PoCL's compiler has taken.
class DriversStarting {
 public:
  DriversStarting();
  DriversStarting(const DriversStarting&) = delete;
  ~DriversStarting();

 private:
  pthread_attr_t thread_defaults_{};
  std::array<struct sigaction, NSIG> actions_{};
};

// For `init`, which holds the dynamic loader's lock.
void settle_driver(const Hardware& device);

// Refuses a thread that would wait for ever for a kernel. Any thread may call it.
Status check_may_run_kernels(const Hardware& device);

}  // namespace gantry::opencl
