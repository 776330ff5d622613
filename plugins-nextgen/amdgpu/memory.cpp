#include "plugins-nextgen/amdgpu/memory.h"

#include <algorithm>

#include "support/bytes.h"
#include "support/text.h"

namespace gantry::amdgpu {
namespace {

// ROCr rounds a size up to whole pages, so one near the top of the range would wrap.
constexpr size_t kMostBytes = size_t{1} << 56;
constexpr size_t kPageBytes = 4 * kKiB;

// Pools hand out whole pages, which meets any alignment that the table allows.
Result<void*> allocate_from(hsa_amd_memory_pool_t pool, size_t bytes) {
  if (bytes > kMostBytes) {
    return error(GANTRY_ERROR_OUT_OF_MEMORY, "no memory pool holds {}", format_size(bytes));
  }
  void* address = nullptr;
  GANTRY_TRY(ROCR_CALL(hsa_amd_memory_pool_allocate, pool, bytes, 0, &address));
  return address;
}

bool includes(std::span<const hsa_agent_t> agents, hsa_agent_t agent) {
  return std::ranges::find(agents, agent.handle, &hsa_agent_t::handle) != agents.end();
}

bool is_gpu(hsa_agent_t agent) {
  return std::ranges::any_of(platform().gpus,
                             [agent](const Gpu& gpu) { return gpu.agent.handle == agent.handle; });
}

// ROCr unlocks by address only, so it could not tell two ranges with one start apart.
struct Pins {
  struct Pin {
    size_t bytes;
    void* device_address;
    bool locked;  // memory from a pool needs no lock, and cannot take one
    uint32_t count;
  };

  std::mutex mutex;
  std::map<void*, Pin> by_host_address;
};

Pins& pins() {
  static Pins* const instance = new Pins;
  return *instance;
}

struct Region {
  hsa_amd_pointer_info_t info{.size = sizeof(hsa_amd_pointer_info_t)};
  bool reachable = false;
};

Result<Region> find_region(const Gpu& gpu, const void* address) {
  Region region;
  uint32_t count = 0;
  hsa_agent_t* agents = nullptr;
  GANTRY_TRY(ROCR_CALL(hsa_amd_pointer_info, address, &region.info, std::malloc, &count, &agents));
  region.reachable = includes({agents, count}, gpu.agent);
  std::free(agents);
  return region;
}

bool reaches_in_place(const Gpu& gpu, uintptr_t address, size_t bytes) {
  hsa_amd_svm_attribute_pair_t access{HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, gpu.agent.handle};
  return rocr.hsa_amd_svm_attributes_get(as_pointer(address), bytes, &access, 1) ==
             HSA_STATUS_SUCCESS &&
         access.attribute != HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

// From ROCm 6 on, ROCr keeps no record of locked and managed memory. The driver opens such pages to
// a GPU at their own addresses, and says only whether all of a range is open.
gantry_pointer_info describe_unrecorded(const Gpu& gpu, const void* address) {
  const uintptr_t page = as_address(address) / kPageBytes * kPageBytes;
  // With XNACK every page is open, and copying pageable ones by faults would be slow.
  if ((gpu.info.features & GANTRY_FEATURE_REACHES_HOST_MEMORY) != 0 ||
      !reaches_in_place(gpu, page, kPageBytes)) {
    return {GANTRY_POINTER_UNKNOWN};
  }
  size_t open = kPageBytes;
  while (reaches_in_place(gpu, page + open, open)) {
    open *= 2;
  }
  for (size_t step = open / 2; step >= kPageBytes; step /= 2) {
    open += reaches_in_place(gpu, page + open, step) ? step : 0;
  }
  return {GANTRY_POINTER_PINNED, const_cast<void*>(address), page + open - as_address(address)};
}

Result<Pins::Pin> make_pin(const Gpu& gpu, void* host, size_t bytes) {
  GANTRY_ASSIGN(Region region, find_region(gpu, host));
  if (region.info.type == HSA_EXT_POINTER_TYPE_HSA && region.reachable &&
      !is_gpu(region.info.agentOwner) &&
      as_address(host) - as_address(region.info.agentBaseAddress) + bytes <=
          region.info.sizeInBytes) {
    return Pins::Pin{bytes, host, false, 0};
  }
  void* device_address = nullptr;
  // Without a pool, the range would be coarse-grained.
  GANTRY_TRY(ROCR_CALL(hsa_amd_memory_lock_to_pool, host, bytes, nullptr, 0, gpu.host.pool, 0,
                       &device_address));
  return Pins::Pin{bytes, device_address, true, 0};
}

}  // namespace

Result<void*> DeviceMemory::allocate(size_t bytes) {
  GANTRY_ASSIGN(void* address, allocate_from(gpu_.pool, bytes));
  std::scoped_lock lock(mutex_);
  allocations_[as_address(address)] = {bytes};
  return address;
}

Status DeviceMemory::free(void* address) {
  {
    std::scoped_lock lock(mutex_);
    allocations_.erase(as_address(address));
  }
  return ROCR_CALL(hsa_amd_memory_pool_free, address);
}

bool DeviceMemory::contains(const void* address) {
  std::scoped_lock lock(mutex_);
  return find(address) != nullptr;
}

uint64_t DeviceMemory::unallocated_bytes() {
  std::scoped_lock lock(mutex_);
  uint64_t left = gpu_.info.memory_bytes;
  for (const auto& [base, allocation] : allocations_) {
    left -= std::min(left, allocation.bytes);
  }
  return left;
}

Status DeviceMemory::grant(const void* address, hsa_agent_t peer) {
  std::scoped_lock lock(mutex_);
  Allocations::value_type* found = find(address);
  if (found == nullptr) {
    return error(GANTRY_ERROR_NOT_FOUND, "{} is in no allocation of the device", address);
  }
  auto& [base, allocation] = *found;
  if (includes(allocation.peers, peer)) {
    return {};
  }
  // A grant replaces all earlier ones.
  std::vector<hsa_agent_t> agents = allocation.peers;
  agents.push_back(peer);
  agents.push_back(gpu_.agent);
  GANTRY_TRY(ROCR_CALL(hsa_amd_agents_allow_access, agents.size(), agents.data(), nullptr,
                       as_pointer(base)));
  allocation.peers.push_back(peer);
  return {};
}

DeviceMemory::Allocations::value_type* DeviceMemory::find(const void* address) {
  auto after = allocations_.upper_bound(as_address(address));
  if (after == allocations_.begin()) {
    return nullptr;
  }
  auto& entry = *std::prev(after);
  return as_address(address) - entry.first < entry.second.bytes ? &entry : nullptr;
}

Result<void*> allocate_on_host(const Gpu& gpu, hsa_amd_memory_pool_t pool, size_t bytes) {
  GANTRY_ASSIGN(void* address, allocate_from(pool, bytes));
  Status granted = ROCR_CALL(hsa_amd_agents_allow_access, gpu.host_sharers.size(),
                             gpu.host_sharers.data(), nullptr, address);
  if (!granted.ok()) {
    warn_if_failed(free_on_host(address));
    return granted;
  }
  return address;
}

Status free_on_host(void* address) {
  return ROCR_CALL(hsa_amd_memory_pool_free, address);
}

Result<void*> pin(const Gpu& gpu, void* host, size_t bytes) {
  std::scoped_lock lock(pins().mutex);
  auto& table = pins().by_host_address;
  auto found = table.find(host);
  if (found == table.end()) {
    GANTRY_ASSIGN(Pins::Pin made, make_pin(gpu, host, bytes));
    found = table.emplace(host, made).first;
  } else if (bytes > found->second.bytes) {
    return error(GANTRY_ERROR_UNSUPPORTED,
                 "another device has pinned a shorter range at {}, and ROCr cannot hold both",
                 host);
  }
  ++found->second.count;
  return found->second.device_address;
}

Status unpin(void* host) {
  std::scoped_lock lock(pins().mutex);
  auto& table = pins().by_host_address;
  auto found = table.find(host);
  if (found == table.end()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} is not pinned", host);
  }
  Pins::Pin& pinned = found->second;
  if (pinned.count == 1 && pinned.locked) {
    GANTRY_TRY(ROCR_CALL(hsa_amd_memory_unlock, host));
  }
  if (--pinned.count == 0) {
    table.erase(found);
  }
  return {};
}

Result<gantry_pointer_info> describe_pointer(const Gpu& gpu, const void* address) {
  constexpr gantry_pointer_info kUnknown{GANTRY_POINTER_UNKNOWN};
  if (address == nullptr) {
    return kUnknown;
  }
  GANTRY_ASSIGN(Region region, find_region(gpu, address));
  const hsa_amd_pointer_info_t& info = region.info;
  if (info.type == HSA_EXT_POINTER_TYPE_UNKNOWN) {
    return describe_unrecorded(gpu, address);
  }
  const bool on_host = info.type == HSA_EXT_POINTER_TYPE_LOCKED || !is_gpu(info.agentOwner);
  if (on_host && !region.reachable) {
    return kUnknown;
  }
  // A locked range has two addresses, and the question may be about either.
  for (const void* base : {info.hostBaseAddress, info.agentBaseAddress}) {
    const size_t offset = as_address(address) - as_address(base);
    if (base != nullptr && offset < info.sizeInBytes) {
      return gantry_pointer_info{on_host ? GANTRY_POINTER_PINNED : GANTRY_POINTER_DEVICE,
                                 as_pointer(as_address(info.agentBaseAddress) + offset),
                                 info.sizeInBytes - offset};
    }
  }
  return kUnknown;
}

}  // namespace gantry::amdgpu
