// Facts that hold for a whole kernel: how clang compiled it and what the host passed to it.
//
// Every thread stores them when the kernel starts. Once the runtime is inlined the optimiser folds
// the loads, and with them the code for every mode but the kernel's own.
#pragma once

#include "device/base/base.h"

namespace gantry::device {

enum class Mode : uint8_t {
  // One thread runs the serial code, and the others wait to be given a parallel region.
  kGeneric = 1,
  // The kernel is one parallel region. Each thread runs the little code round it on its own copies.
  kSpmd = 2,
  // Generic, until the optimiser made all threads run the serial code, and thread 0 its stores.
  kConverted = 3,
};

// How <kernel>_kernel_environment begins. The compiler writes it.
struct KernelConfiguration {
  bool needs_worker_loop;
  bool may_nest;
  Mode mode;
  int32_t min_threads;
  int32_t max_threads;
  int32_t min_teams;
  int32_t max_teams;
  int32_t reduction_record_bytes;
};

bool is_generic();
bool is_converted();
// False if the optimiser saw no parallel region inside another.
bool may_nest();
LaunchWord launch_word();

// The thread that runs a generic kernel's serial code: the first of the last warp.
uint32_t main_thread();
// The most threads that a parallel region can have.
uint32_t thread_limit();

}  // namespace gantry::device
