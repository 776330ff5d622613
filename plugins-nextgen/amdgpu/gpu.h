// What ROCr says of each GPU. It never changes once it is found, so any thread may read it.
#pragma once

#include <vector>

#include "gantry/plugin.h"
#include "plugins-nextgen/amdgpu/rocr.h"
#include "support/images/amdgpu/target_id.h"

namespace gantry::amdgpu {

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
  bool is_apu() const;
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

// One that cannot be used is left out, with a warning. `info` lacks what follows from settings.
Result<std::vector<Gpu>> find_gpus();

}  // namespace gantry::amdgpu
