// Allocating memory, asking about it, and making it resident.
#include <bit>

#include "simulators/level_zero/api/call.h"
#include "simulators/level_zero/api/limits.h"

namespace gantry::sim::ze {
namespace {

Counter allocated_bytes("allocated-bytes");

// New memory holds garbage. To fill all of it would commit it.
constexpr uint64_t kGarbageBytes = 64 * kKiB;
constexpr int kGarbage = 0xcd;

struct Request {
  MemoryKind kind;
  size_t bytes;
  size_t alignment;
  bool has_relaxed_limits;
};

bool relaxes_limits(const void* extensions) {
  const auto* relaxed = find_extension<const ze_relaxed_allocation_limits_exp_desc_t>(
      extensions, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  return relaxed != nullptr &&
         (relaxed->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE) != 0;
}

ze_result_t allocate(Call& call, ze_context_handle_t handle, ze_device_handle_t owner,
                     const Request& request, void** address) {
  const auto& context = call.get<Context>(handle);
  bool has_owner = owner != nullptr || request.kind == MemoryKind::kDevice;
  Device* device = has_owner ? &call.device_in(context, owner) : nullptr;
  if (request.bytes == 0 ||
      (request.bytes > largest_plain_allocation(call->platform) && !request.has_relaxed_limits)) {
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  }
  if (std::popcount(request.alignment) > 1 || request.alignment > kGiB) {
    return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
  }
  std::shared_ptr<Allocation> allocation =
      call->space.allocate(request.kind, context, device, request.bytes, request.alignment);
  if (allocation == nullptr) {
    return request.kind == MemoryKind::kHost ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                             : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  allocated_bytes.add(request.bytes);
  std::memset(allocation->storage, kGarbage, std::min(request.bytes, kGarbageBytes));
  *address = as_pointer(allocation->address);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocDevice(Call& call, ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t* desc, size_t bytes, size_t alignment,
                             ze_device_handle_t device, void** address) {
  call.expect(desc, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  return allocate(call, context, device,
                  {MemoryKind::kDevice, bytes, alignment, relaxes_limits(desc->pNext)}, address);
}

ze_result_t zeMemAllocHost(Call& call, ze_context_handle_t context,
                           const ze_host_mem_alloc_desc_t* desc, size_t bytes, size_t alignment,
                           void** address) {
  call.expect(desc, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  return allocate(call, context, nullptr,
                  {MemoryKind::kHost, bytes, alignment, relaxes_limits(desc->pNext)}, address);
}

ze_result_t zeMemAllocShared(Call& call, ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t* device_desc,
                             const ze_host_mem_alloc_desc_t* host_desc, size_t bytes,
                             size_t alignment, ze_device_handle_t device, void** address) {
  call.expect(device_desc, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  call.expect(host_desc, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  bool is_relaxed = relaxes_limits(device_desc->pNext) || relaxes_limits(host_desc->pNext);
  // Asked for memory that several GPUs share, Intel's driver gives host memory.
  const auto& named = call.get<Context>(context).devices;
  const auto& members = named.empty() ? call->devices : named;
  bool spans_gpus = device == nullptr && std::ranges::any_of(members, [&](const Device* each) {
                      return each->root != members.front()->root;
                    });
  MemoryKind kind = spans_gpus ? MemoryKind::kHost : MemoryKind::kShared;
  return allocate(call, context, device, {kind, bytes, alignment, is_relaxed}, address);
}

// Null unless the address lies in an allocation of this context.
Allocation* find_in(Call& call, ze_context_handle_t handle, const void* address) {
  const auto& context = call.get<Context>(handle);
  Allocation* allocation = call->space.find(as_address(address));
  return allocation != nullptr && allocation->context == &context ? allocation : nullptr;
}

ze_result_t zeMemFree(Call& call, ze_context_handle_t context, void* address) {
  Allocation* allocation = call->space.find(as_address(address));
  if (allocation == nullptr || allocation->address != as_address(address) ||
      !allocation->variable.empty()) {
    broken(kInvalidFree, "zeMemFree was given {}", call->space.describe(as_address(address)));
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  if (allocation->context != &call.get<Context>(context)) {
    broken(kWrongContext, "zeMemFree was given {}, of another context", allocation->describe());
  }
  call.check_unused(*allocation, "memory", kFreedInUse);
  call->space.free(*allocation);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAllocProperties(Call& call, ze_context_handle_t context, const void* address,
                                    ze_memory_allocation_properties_t* out,
                                    ze_device_handle_t* device) {
  constexpr ze_memory_type_t kTypes[] = {ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_DEVICE,
                                         ZE_MEMORY_TYPE_SHARED};
  call.blank(out, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
  const Allocation* allocation = find_in(call, context, address);
  if (device != nullptr) {
    *device = nullptr;
  }
  if (allocation == nullptr) {
    return ZE_RESULT_SUCCESS;
  }
  out->type = kTypes[static_cast<size_t>(allocation->kind)];
  out->id = allocation->id;
  out->pageSize = kPageBytes;
  if (device != nullptr && allocation->device != nullptr) {
    hand_out(*allocation->device, device);
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAddressRange(Call& call, ze_context_handle_t context, const void* address,
                                 void** base, size_t* bytes) {
  const Allocation* allocation = find_in(call, context, address);
  if (allocation == nullptr) {
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  if (base != nullptr) {
    *base = as_pointer(allocation->address);
  }
  if (bytes != nullptr) {
    *bytes = allocation->bytes;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextMakeMemoryResident(Call& call, ze_context_handle_t context,
                                        ze_device_handle_t device, void* address, size_t bytes) {
  Allocation* allocation = find_in(call, context, address);
  if (allocation == nullptr || !allocation->holds(as_address(address), bytes)) {
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  allocation->resident_on.insert(&call.get<Device>(device));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextEvictMemory(Call& call, ze_context_handle_t context, ze_device_handle_t device,
                                 void* address, size_t bytes) {
  Allocation* allocation = find_in(call, context, address);
  if (allocation == nullptr || !allocation->holds(as_address(address), bytes)) {
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  call.check_unused(*allocation, "memory", kFreedInUse);
  allocation->resident_on.erase(&call.get<Device>(device));
  return ZE_RESULT_SUCCESS;
}

}  // namespace

void add_memory_entries(ze_dditable_t& tables) {
  tables.Mem.pfnAllocDevice =
      GANTRY_ZE_ENTRY_FAILING(zeMemAllocDevice, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  tables.Mem.pfnAllocHost = GANTRY_ZE_ENTRY(zeMemAllocHost);
  tables.Mem.pfnAllocShared =
      GANTRY_ZE_ENTRY_FAILING(zeMemAllocShared, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  tables.Mem.pfnFree = GANTRY_ZE_ENTRY(zeMemFree);
  tables.Mem.pfnGetAllocProperties = GANTRY_ZE_ENTRY(zeMemGetAllocProperties);
  tables.Mem.pfnGetAddressRange = GANTRY_ZE_ENTRY(zeMemGetAddressRange);
  tables.Context.pfnMakeMemoryResident =
      GANTRY_ZE_ENTRY_FAILING(zeContextMakeMemoryResident, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  tables.Context.pfnEvictMemory = GANTRY_ZE_ENTRY(zeContextEvictMemory);
}

}  // namespace gantry::sim::ze
