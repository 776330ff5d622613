// The machine as ROCr shows it, and the user's settings. It is found by `start_platform` and never
// changes after that, so any thread may read it.
#pragma once

#include <vector>

#include "gantry/plugin.h"
#include "plugins-nextgen/amdgpu/gpu.h"

namespace gantry::amdgpu {

struct Options {
  uint32_t hardware_queues;
  uint32_t queue_packets;
  bool tracks_busy_queues;
  uint32_t initial_signals;
  bool alternates_engines;
  bool asks_for_xnack;
};

struct Platform {
  uint64_t to_ticks(uint64_t nanoseconds) const;
  uint64_t to_nanoseconds(uint64_t ticks) const;

  Options options;
  uint64_t ticks_per_second;  // the unit of HSA's timeouts
  std::vector<Gpu> gpus;
};

// No other call overlaps these two. Starting fails with GANTRY_ERROR_UNAVAILABLE if there is no
// ROCr, or no driver behind it.
Status start_platform(const gantry_services& services);
void stop_platform();
const Platform& platform();

// ROCr has one thread for signal handlers, and so for HIP's host functions. It also gives queues
// their scratch memory.
bool is_on_handler_thread();

}  // namespace gantry::amdgpu
