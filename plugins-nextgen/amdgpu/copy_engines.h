// Hands copies to a GPU's engines. Any thread may call anything here.
//
// ROCr picks the engine from the two agents that a copy names: an SDMA engine for each direction
// between CPU and GPU, an xGMI engine between linked GPUs, and a kernel for a large copy within one
// GPU. So each side is named truthfully. A copy is ordered by its dependencies and by nothing else.
#pragma once

#include <atomic>
#include <span>

#include "plugins-nextgen/amdgpu/platform.h"

namespace gantry::amdgpu {

struct Transfer {
  gantry_copy_rect shape;  // of one row for a plain copy
  hsa_agent_t to_agent;
  hsa_agent_t from_agent;
};

class CopyEngines {
 public:
  CopyEngines(const Gpu& gpu, const Options& options);

  // A shape of several rows may get GANTRY_ERROR_UNSUPPORTED.
  Status start(const Transfer& transfer, std::span<const hsa_signal_t> dependencies,
               hsa_signal_t completion);

 private:
  const hsa_agent_t agent_;
  bool alternates_[3] = {};  // by direction
  std::atomic<uint32_t> copies_started_[3] = {};
};

}  // namespace gantry::amdgpu
