// Facts that hold for a whole kernel: how clang compiled it and what the host passed to it.
//
// Every thread stores them when the kernel starts. Once the runtime is inlined the optimiser folds
// the loads, and with them the code for every mode but the kernel's own.
#pragma once

#include "device/arch/primitives.h"
#include "device/interface/records.h"

// The compiler's record of a source location.
struct Ident;

extern "C" GANTRY_CONSTANT gantry::device::Environment __gantry_device_environment;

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

// Unlike `thread_in_block` and `block_in_grid`, these count along all three axes.
uint32_t flat_thread_in_block();
uint32_t flat_block_in_grid();

// The optimiser converts a generic kernel on the assumption that its serial code does the same in
// every thread. A function that it does not know by name, and whose stores depend on the thread,
// must call this. So must one that touches memory only through its arguments: the optimiser deletes
// a kernel's call of such a function if the argument is a shared local.
void keep_kernel_generic();

template <class T>
constexpr T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace gantry::device
