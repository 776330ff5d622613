// The CPU, the GPUs and their memory pools. They are fixed from hsa_init on.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <deque>
#include <string>
#include <vector>

#include "simulators/hsa/platform.h"

namespace gantry::sim::hsa {

// A bit for each GPU.
using GpuSet = uint32_t;

struct Agent;

struct Pool {
  const Agent* owner;
  hsa_amd_segment_t segment;
  uint32_t flags;  // hsa_amd_memory_pool_global_flag_t
  uint64_t size;

  bool is_fine_grained() const {
    return (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) != 0;
  }
  bool is_for_kernargs() const {
    return (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) != 0;
  }
};

struct Agent {
  const Chip* chip = nullptr;  // null for the CPU
  unsigned gpu_index = 0;      // among the visible GPUs
  unsigned node = 0;           // in the whole machine
  std::string uuid;
  std::vector<std::string> isas;
  std::vector<Pool> pools;

  bool is_gpu() const { return chip != nullptr; }
  GpuSet as_set() const { return is_gpu() ? GpuSet{1} << gpu_index : 0; }
  hsa_agent_t handle() const { return {reinterpret_cast<uint64_t>(this)}; }
};

class Agents {
 public:
  // Honours ROCR_VISIBLE_DEVICES.
  explicit Agents(const Platform& platform);

  const std::deque<Agent>& all() const { return agents_; }
  const Agent& cpu() const { return agents_.front(); }

  // Null for a handle that is not one of ours.
  const Agent* find(hsa_agent_t handle) const;
  const Pool* find(hsa_amd_memory_pool_t handle) const;
  const std::string* find(hsa_isa_t handle) const;

  hsa_amd_memory_pool_access_t access(const Agent& agent, const Pool& pool) const;

 private:
  void add_gpu(unsigned physical_index);

  const Platform& platform_;
  std::deque<Agent> agents_;
};

}  // namespace gantry::sim::hsa
