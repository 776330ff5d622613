#include "plugins-nextgen/cuda/memory.h"

#include "plugins-nextgen/cuda/host_memory.h"
#include "support/bytes.h"

namespace gantry::cuda {
namespace {

Result<void*> allocate(gantry_device& device, gantry_memory_kind kind, size_t bytes) {
  if (kind == GANTRY_MEMORY_PINNED || kind == GANTRY_MEMORY_COHERENT) {
    return allocate_pinned(device, bytes);
  }
  CUdeviceptr address = 0;
  if (kind == GANTRY_MEMORY_SHARED) {
    GANTRY_TRY(CUDA_CALL(cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL));
  } else {
    GANTRY_TRY(CUDA_CALL(cuMemAlloc, &address, bytes));
  }
  return as_pointer(address);
}

Status release(gantry_device& device, gantry_memory_kind kind, void* address) {
  if (kind == GANTRY_MEMORY_PINNED || kind == GANTRY_MEMORY_COHERENT) {
    return free_pinned(device, address);
  }
  return CUDA_CALL(cuMemFree, as_device_pointer(address));
}

// The device's context is current.
void release_misaligned(gantry_device& device) {
  std::unique_lock lock(device.mutex);
  const auto blocks = std::exchange(device.misaligned, {});
  lock.unlock();
  for (const auto& [kind, address] : blocks) {
    std::ignore = release(device, kind, address);
  }
}

Result<void*> allocate_or_make_room(gantry_device& device, gantry_memory_kind kind, size_t bytes) {
  Result<void*> block = allocate(device, kind, bytes);
  if (block.status().is(GANTRY_ERROR_OUT_OF_MEMORY)) {
    release_misaligned(device);
    return allocate(device, kind, bytes);
  }
  return block;
}

}  // namespace

Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t alignment,
                 void** address) {
  // Near the top of the range, the driver reports an invalid value instead.
  if (bytes > size_t{1} << 48) {
    return {GANTRY_ERROR_OUT_OF_MEMORY, "the size exceeds the GPU's address space"};
  }
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  // The driver promises only 256 bytes, but aligns large blocks to far more; padding those would
  // waste a 2 MiB page each.
  GANTRY_ASSIGN(void* block, allocate_or_make_room(*device, kind, bytes));
  if (as_address(block) % alignment == 0) {
    *address = block;
    return {};
  }
  {
    std::scoped_lock lock(device->mutex);
    device->misaligned.emplace_back(kind, block);
  }
  GANTRY_ASSIGN(block, allocate_or_make_room(*device, kind, bytes + alignment));
  *address = as_pointer(align_up(as_address(block), alignment));
  std::scoped_lock lock(device->mutex);
  device->padded[*address] = block;
  return {};
}

Status mem_free(gantry_device* device, gantry_memory_kind kind, void* address) {
  {
    std::scoped_lock lock(device->mutex);
    if (auto padded = device->padded.extract(address)) {
      address = padded.mapped();
    }
  }
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  release_misaligned(*device);
  return release(*device, kind, address);
}

Status mem_available(gantry_device* device, uint64_t* bytes) {
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  size_t total = 0;
  return CUDA_CALL(cuMemGetInfo, bytes, &total);
}

Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info) {
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  unsigned type = 0;
  unsigned managed = 0;
  CUdeviceptr start = 0;
  size_t size = 0;
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* answers[] = {&type, &managed, &start, &size};
  // This form of the query leaves zeros for an address that the driver does not know.
  GANTRY_TRY(CUDA_CALL(cuPointerGetAttributes, std::size(asked), asked, answers,
                       as_device_pointer(address)));
  *info = {};
  if (type == 0) {
    return {};
  }
  const size_t offset = as_address(address) - start;
  info->kind =
      type == CU_MEMORYTYPE_HOST && managed == 0 ? GANTRY_POINTER_PINNED : GANTRY_POINTER_DEVICE;
  info->device_address = const_cast<void*>(address);
  info->bytes = offset < size ? size - offset : SIZE_MAX;
  return {};
}

Status peer_enable(gantry_device* device, gantry_device* source) {
  if (device->context == source->context) {
    return {};
  }
  int reachable = 0;
  GANTRY_TRY(CUDA_CALL(cuDeviceCanAccessPeer, &reachable, device->handle, source->handle));
  if (reachable == 0) {
    return {GANTRY_ERROR_UNSUPPORTED, "the two GPUs have no direct link"};
  }
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  GANTRY_TRY(check_source(*source));
  CUresult result = driver.cuCtxEnablePeerAccess(source->context, 0);
  return result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ? Status()
                                                          : check(result, "cuCtxEnablePeerAccess");
}

}  // namespace gantry::cuda
