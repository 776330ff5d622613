#include "plugins-nextgen/level_zero/memory.h"

#include "support/bytes.h"
#include "support/text.h"

namespace gantry::level_zero {
namespace {

constexpr size_t kAddressSpaceBytes = size_t{1} << 47;

constexpr ze_relaxed_allocation_limits_exp_desc_t kAnySize = {
    .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
    .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};

// What an allocation of this size must chain to its descriptor, which is usually nothing.
Result<const void*> size_extension(const Gpu& gpu, gantry_memory_kind kind, size_t bytes) {
  if (bytes > (kind == GANTRY_MEMORY_DEVICE ? gpu.memory_bytes : kAddressSpaceBytes)) {
    return error(GANTRY_ERROR_OUT_OF_MEMORY, "the device has {} in all",
                 format_size(gpu.memory_bytes));
  }
  if (bytes <= gpu.properties.maxMemAllocSize) {
    return nullptr;
  }
  if (!gpu.driver->relaxes_allocation_limits) {
    return error(GANTRY_ERROR_OUT_OF_MEMORY, "this driver allows no allocation above {}",
                 format_size(gpu.properties.maxMemAllocSize));
  }
  return &kAnySize;
}

}  // namespace

Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t alignment,
                 void** address) {
  const Gpu& gpu = device->gpu;
  GANTRY_ASSIGN(const void* extension, size_extension(gpu, kind, bytes));
  const ze_device_mem_alloc_desc_t on_device = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, extension};
  ze_host_mem_alloc_desc_t on_host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};

  if (kind == GANTRY_MEMORY_DEVICE) {
    GANTRY_TRY(ZE_CALL(zeMemAllocDevice, device->context, &on_device, bytes, alignment, gpu.handle,
                       address));
    // The driver finds pages only when they are needed. Running out here can be recovered from,
    // unlike at some later launch.
    Status backed =
        ZE_CALL(zeContextMakeMemoryResident, device->context, gpu.handle, *address, bytes);
    if (!backed.ok()) {
      ze.zeMemFree(device->context, *address);
    }
    return backed;
  }

  // Shared memory must serve every GPU. Where the driver's cannot, host memory does.
  const bool is_only_gpu =
      gpu.driver->gpu_count == 1 &&
      (gpu.access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW) != 0;
  if (kind == GANTRY_MEMORY_SHARED && (is_only_gpu || gpu.driver->shares_across_gpus)) {
    return ZE_CALL(zeMemAllocShared, device->context, &on_device, &on_host, bytes, alignment,
                   is_only_gpu ? gpu.handle : nullptr, address);
  }

  on_host.pNext = extension;
  if (kind == GANTRY_MEMORY_COHERENT) {
    // Intel's driver then keeps it out of the GPU's last cache, which a kernel flushes only at its
    // end.
    on_host.flags = ZE_HOST_MEM_ALLOC_FLAG_BIAS_UNCACHED;
  }
  return ZE_CALL(zeMemAllocHost, device->context, &on_host, bytes, alignment, address);
}

Status mem_free(gantry_device* device, gantry_memory_kind /*kind*/, void* address) {
  return ZE_CALL(zeMemFree, device->context, address);
}

Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info) {
  *info = {};
  if (address == nullptr) {
    return {};
  }
  ze_memory_allocation_properties_t properties = {ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  GANTRY_TRY(ZE_CALL(zeMemGetAllocProperties, device->context, address, &properties, nullptr));
  if (properties.type == ZE_MEMORY_TYPE_UNKNOWN) {
    return {};
  }
  void* base = nullptr;
  size_t bytes = 0;
  GANTRY_TRY(ZE_CALL(zeMemGetAddressRange, device->context, address, &base, &bytes));
  const bool migrates = properties.type == ZE_MEMORY_TYPE_SHARED;
  *info = {
      .kind = migrates || properties.type == ZE_MEMORY_TYPE_DEVICE ? GANTRY_POINTER_DEVICE
                                                                   : GANTRY_POINTER_PINNED,
      .device_address = const_cast<void*>(address),
      .bytes = bytes - (as_address(address) - as_address(base)),
  };
  return {};
}

Status peer_enable(gantry_device* device, gantry_device* source) {
  if (device->context != source->context) {
    return {GANTRY_ERROR_UNSUPPORTED, "the two GPUs have different contexts"};
  }
  ze_bool_t reachable = 0;
  GANTRY_TRY(ZE_CALL(zeDeviceCanAccessPeer, device->gpu.handle, source->gpu.handle, &reachable));
  if (reachable == 0) {
    return {GANTRY_ERROR_UNSUPPORTED, "the two GPUs have no direct link"};
  }
  return {};
}

}  // namespace gantry::level_zero
