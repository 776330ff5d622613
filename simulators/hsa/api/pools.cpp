// Memory pools, access grants, locked ranges and questions about pointers.
#include <span>

#include "simulators/hsa/api/call.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

// Newer than the headers that we build with.
constexpr int kPoolInfoLocation = 17;
constexpr int kPoolInfoRecommendedGranule = 18;

constexpr auto kInvalidPool = static_cast<hsa_status_t>(HSA_STATUS_ERROR_INVALID_MEMORY_POOL);

hsa_status_t describe_pool(const Pool& pool, int attribute, void* value) {
  bool allocates = pool.segment == HSA_AMD_SEGMENT_GLOBAL;
  if (kImitatesOldRocr && attribute >= kPoolInfoLocation) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return answer<hsa_amd_segment_t>(value, pool.segment);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      return answer<uint32_t>(value, pool.flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
      return answer<size_t>(value, pool.size);
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
      return answer<size_t>(value, allocates ? pool.size : 0);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
      return answer<bool>(value, allocates);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
    case kPoolInfoRecommendedGranule:
      return answer<size_t>(value, allocates ? kPageBytes : 0);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
      return answer<bool>(value, !pool.owner->is_gpu());
    case kPoolInfoLocation:
      return answer<uint32_t>(value, pool.owner->is_gpu() ? 1 : 0);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t describe_access(const Agents& agents, const Agent& agent, const Pool& pool,
                             hsa_amd_agent_memory_pool_info_t attribute, void* value) {
  hsa_amd_memory_pool_access_t access = agents.access(agent, pool);
  bool linked = access == HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
  bool between_gpus = agent.is_gpu() && pool.owner->is_gpu();
  switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
      return answer<hsa_amd_memory_pool_access_t>(value, access);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
      return answer<uint32_t>(value, linked ? 1 : 0);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
      if (!linked) {
        return HSA_STATUS_SUCCESS;
      }
      return answer<hsa_amd_memory_pool_link_info_t>(
          value,
          {.atomic_support_32bit = true,
           .atomic_support_64bit = true,
           .link_type = between_gpus ? HSA_AMD_LINK_INFO_TYPE_XGMI : HSA_AMD_LINK_INFO_TYPE_PCIE});
  }
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t lock_range(Call& call, const Pool& pool, void* host_ptr, size_t size,
                        const hsa_agent_t* agents, int agent_count, void** agent_ptr) {
  if (host_ptr == nullptr || size == 0 || agent_ptr == nullptr || agent_count < 0 ||
      (agents == nullptr) != (agent_count == 0)) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  GpuSet gpus = agent_count == 0 ? ~GpuSet{0} : 0;
  for (hsa_agent_t handle : std::span(agents, agent_count)) {
    const Agent* agent = call->agents.find(handle);
    if (agent == nullptr) {
      return HSA_STATUS_ERROR_INVALID_AGENT;
    }
    gpus |= agent->as_set();
  }
  if (AllocationRef pooled = call->memory.find(as_address(host_ptr));
      pooled != nullptr && !pooled->is_locked_in_place()) {
    broken(kLockedPoolMemory, "{:#x} was locked, and is in {}", as_address(host_ptr),
           pooled->describe());
  }
  AllocationRef locked = call->memory.lock(pool, as_address(host_ptr), size, gpus);
  if (locked == nullptr) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  *agent_ptr = as_pointer(locked->address);
  return HSA_STATUS_SUCCESS;
}

// Either address of a locked range finds it, unless it has only one: ROCr keeps no record of those.
AllocationRef find_by_any_address(const Memory& memory, const void* pointer) {
  AllocationRef found = memory.find(as_address(pointer));
  found = found != nullptr ? found : memory.find_lock(as_address(pointer));
  return found != nullptr && found->is_locked_in_place() ? nullptr : found;
}

hsa_amd_pointer_info_t describe_allocation(const Allocation& allocation) {
  bool locked = allocation.kind == Allocation::Kind::kLocked;
  bool host_reaches = locked || allocation.address == as_address(allocation.backing);
  return {.type = locked ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA,
          .agentBaseAddress = as_pointer(allocation.address),
          .hostBaseAddress = host_reaches ? allocation.backing : nullptr,
          .sizeInBytes = allocation.size,
          .userData = allocation.user_data,
          .agentOwner = allocation.pool->owner->handle(),
          .global_flags = allocation.pool->flags};
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t memory_pool, void* data),
    void* data) {
  return enter(__func__, [&](Call& call) {
    const Agent* found = call->agents.find(agent);
    if (found == nullptr || callback == nullptr) {
      return found == nullptr ? HSA_STATUS_ERROR_INVALID_AGENT : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return call.iterate(found->pools,
                        [&](const Pool& pool) { return callback({as_address(&pool)}, data); });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                                            hsa_amd_memory_pool_info_t attribute,
                                                            void* value) {
  return enter(__func__, [&](Call& call) {
    const Pool* pool = call->agents.find(memory_pool);
    if (pool == nullptr || value == nullptr) {
      return pool == nullptr ? kInvalidPool : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return describe_pool(*pool, attribute, value);
  });
}

GANTRY_HSA_EXPORT hsa_status_t
hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t memory_pool,
                                   hsa_amd_agent_memory_pool_info_t attribute, void* value) {
  return enter(__func__, [&](Call& call) {
    const Agent* asker = call->agents.find(agent);
    const Pool* pool = call->agents.find(memory_pool);
    if (asker == nullptr || pool == nullptr) {
      return asker == nullptr ? HSA_STATUS_ERROR_INVALID_AGENT : kInvalidPool;
    }
    return value != nullptr ? describe_access(call->agents, *asker, *pool, attribute, value)
                            : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool,
                                                            size_t size, uint32_t /*flags*/,
                                                            void** ptr) {
  return enter(__func__, [&](Call& call) {
    const Pool* pool = call->agents.find(memory_pool);
    if (pool == nullptr) {
      return kInvalidPool;
    }
    if (size == 0 || ptr == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    if (pool->segment != HSA_AMD_SEGMENT_GLOBAL || size > pool->size) {
      return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    }
    AllocationRef allocation = call->memory.allocate(*pool, size, Allocation::Kind::kPool);
    if (allocation == nullptr) {
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    *ptr = as_pointer(allocation->address);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_pool_free(void* ptr) {
  return enter(__func__, [&](Call& call) {
    if (ptr == nullptr) {
      return HSA_STATUS_SUCCESS;
    }
    AllocationRef allocation = call->memory.find(as_address(ptr));
    if (allocation == nullptr || allocation->address != as_address(ptr) ||
        allocation->kind != Allocation::Kind::kPool) {
      return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    }
    call->memory.free(*allocation);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents,
                                                           const hsa_agent_t* agents,
                                                           const uint32_t* flags, const void* ptr) {
  return enter(__func__, [&](Call& call) {
    AllocationRef allocation = call->memory.find(as_address(ptr));
    if (num_agents == 0 || agents == nullptr || flags != nullptr || allocation == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    GpuSet gpus = 0;
    for (hsa_agent_t handle : std::span(agents, num_agents)) {
      const Agent* agent = call->agents.find(handle);
      if (agent == nullptr) {
        return HSA_STATUS_ERROR_INVALID_AGENT;
      }
      if (call->agents.access(*agent, *allocation->pool) ==
          HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
      }
      gpus |= agent->as_set();
    }
    call->memory.grant(*allocation, gpus);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_lock(void* host_ptr, size_t size, hsa_agent_t* agents,
                                                   int num_agent, void** agent_ptr) {
  return enter(__func__, [&](Call& call) {
    const Pool& coarse_grained = call->agents.cpu().pools.back();
    return lock_range(call, coarse_grained, host_ptr, size, agents, num_agent, agent_ptr);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_lock_to_pool(void* host_ptr, size_t size,
                                                           hsa_agent_t* agents, int num_agent,
                                                           hsa_amd_memory_pool_t pool,
                                                           uint32_t flags, void** agent_ptr) {
  return enter(__func__, [&](Call& call) {
    const Pool* found = call->agents.find(pool);
    if (found == nullptr || found->owner->is_gpu()) {
      return kInvalidPool;
    }
    return flags == 0 ? lock_range(call, *found, host_ptr, size, agents, num_agent, agent_ptr)
                      : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_unlock(void* host_ptr) {
  return enter(__func__, [&](Call& call) {
    return call->memory.unlock(as_address(host_ptr)) ? HSA_STATUS_SUCCESS
                                                     : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_pointer_info(const void* ptr, hsa_amd_pointer_info_t* info,
                                                    void* (*alloc)(size_t),
                                                    uint32_t* num_agents_accessible,
                                                    hsa_agent_t** accessible) {
  return enter(__func__, [&](Call& call) {
    if (ptr == nullptr || info == nullptr || info->size == 0) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    AllocationRef allocation = find_by_any_address(call->memory, ptr);
    hsa_amd_pointer_info_t found =
        allocation != nullptr ? describe_allocation(*allocation) : hsa_amd_pointer_info_t{};
    found.size = std::min<uint32_t>(info->size, sizeof(found));
    std::memcpy(info, &found, found.size);
    if (alloc == nullptr || num_agents_accessible == nullptr || accessible == nullptr) {
      return HSA_STATUS_SUCCESS;
    }
    std::vector<hsa_agent_t> agents;
    for (const Agent& agent : call->agents.all()) {
      if (allocation != nullptr && (agent.is_gpu() ? (allocation->granted & agent.as_set()) != 0
                                                   : found.hostBaseAddress != nullptr)) {
        agents.push_back(agent.handle());
      }
    }
    Unlocked unlocked(call.lock());
    *num_agents_accessible = agents.size();
    *accessible = static_cast<hsa_agent_t*>(alloc(agents.size() * sizeof(hsa_agent_t)));
    if (*accessible == nullptr && !agents.empty()) {
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    std::ranges::copy(agents, *accessible);
    return HSA_STATUS_SUCCESS;
  });
}

// Of the driver's SVM interface there is only the question whether a GPU reaches a range.
GANTRY_HSA_EXPORT hsa_status_t hsa_amd_svm_attributes_get(
    void* ptr, size_t size, hsa_amd_svm_attribute_pair_t* attribute_list, size_t attribute_count) {
  return enter(__func__, [&](Call& call) {
    if (!call->platform.locks_in_place || !host_has_mapped(as_address(ptr), size)) {
      return HSA_STATUS_ERROR;
    }
    for (hsa_amd_svm_attribute_pair_t& pair : std::span(attribute_list, attribute_count)) {
      const Agent* agent = call->agents.find(hsa_agent_t{pair.value});
      if (pair.attribute != HSA_AMD_SVM_ATTRIB_ACCESS_QUERY || agent == nullptr) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
      }
      pair.attribute =
          call->platform.xnack || call->memory.opens_pages(as_address(ptr), size, *agent)
              ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE
              : HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
    }
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_pointer_info_set_userdata(const void* ptr, void* userdata) {
  return enter(__func__, [&](Call& call) {
    AllocationRef allocation = find_by_any_address(call->memory, ptr);
    if (allocation == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    allocation->user_data = userdata;
    return HSA_STATUS_SUCCESS;
  });
}

}  // namespace gantry::sim::hsa
