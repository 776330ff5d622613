// The machine as ROCr shows it, and the user's settings. It is found by `start_platform` and never
// changes after that, so any thread may read it.
#pragma once

#include <vector>

#include "gantry/plugin.h"
#include "plugins-nextgen/amdgpu/rocr.h"
#include "plugins-nextgen/amdgpu/target_id.h"

namespace gantry::amdgpu {

struct Options {
  uint32_t hardware_queues;
  uint32_t queue_packets;
  bool tracks_busy_queues;
  uint32_t initial_signals;
  bool alternates_engines;
};

// The CPU that is nearest to a GPU, with its memory. Both pools are fine-grained: writes to
// coarse-grained buffers that share a cache line can undo each other.
struct HostNode {
  hsa_agent_t agent;
  hsa_amd_memory_pool_t pool;
  hsa_amd_memory_pool_t argument_pool;
};

struct Gpu {
  // The best score over the instruction sets that it runs.
  uint32_t match(const TargetId& code) const;
  // Whether it may be granted access to memory from `other_pool`.
  bool can_reach(hsa_amd_memory_pool_t other_pool) const;

  hsa_agent_t agent;
  hsa_amd_memory_pool_t pool;  // coarse-grained
  HostNode host;
  std::vector<hsa_agent_t> host_sharers;  // the GPUs that can reach `host.pool`
  std::vector<TargetId> isas;
  uint32_t max_queues;
  uint32_t min_queue_packets;
  uint32_t max_queue_packets;
  gantry_device_info info;
};

struct Platform {
  uint64_t to_ticks(uint64_t nanoseconds) const;
  uint64_t to_nanoseconds(uint64_t ticks) const;

  Options options;
  uint64_t ticks_per_second;  // the unit of HSA's timeouts
  std::vector<Gpu> gpus;
};

// These two run alone. Starting fails with GANTRY_ERROR_UNAVAILABLE if there is no ROCr, or no
// driver behind it.
Status start_platform(const gantry_services& services);
void stop_platform();
const Platform& platform();

}  // namespace gantry::amdgpu
