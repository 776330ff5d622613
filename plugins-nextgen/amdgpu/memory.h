// Memory of one GPU and of the host beside it, and who may reach it. Any thread may call anything.
#pragma once

#include <map>
#include <mutex>

#include "plugins-nextgen/amdgpu/platform.h"

namespace gantry::amdgpu {

// A device's own allocations. A peer is granted access to one when a copy first needs it, since
// mapping each into every GPU would slow all allocation down.
class DeviceMemory {
 public:
  explicit DeviceMemory(const Gpu& gpu) : gpu_(gpu) {}

  Result<void*> allocate(size_t bytes);
  Status free(void* address);
  bool contains(const void* address);
  uint64_t unallocated_bytes();
  // GANTRY_ERROR_NOT_FOUND if the address is in no allocation, as that of a module's global is not.
  Status grant(const void* address, hsa_agent_t peer);

 private:
  struct Allocation {
    size_t bytes;
    std::vector<hsa_agent_t> peers;
  };
  using Allocations = std::map<uintptr_t, Allocation>;

  Allocations::value_type* find(const void* address);

  const Gpu& gpu_;
  std::mutex mutex_;
  Allocations allocations_;
};

// From one of `gpu.host`'s pools, at one address for the host and for every GPU that can reach it.
Result<void*> allocate_on_host(const Gpu& gpu, hsa_amd_memory_pool_t pool, size_t bytes);
Status free_on_host(void* address);

// Pins are counted across devices, and reach every GPU. `pin` gives the GPUs' address.
Result<void*> pin(const Gpu& gpu, void* host, size_t bytes);
Status unpin(void* host);

Result<gantry_pointer_info> describe_pointer(const Gpu& gpu, const void* address);

}  // namespace gantry::amdgpu
