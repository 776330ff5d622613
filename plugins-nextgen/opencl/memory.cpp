#include "plugins-nextgen/opencl/memory.h"

#include <algorithm>

#include "support/text.h"

namespace gantry::opencl {
namespace {

Result<uintptr_t> allocate_usm(const gantry_device& device, gantry_memory_kind kind, size_t bytes) {
  const Hardware& hardware = device.hardware;
  const Extensions& usm = device.extensions();
  const bool is_alone = hardware.driver->devices.size() == 1;
  const bool can_share = hardware.shared_usm() != CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
  cl_context context = device.native_context();
  cl_int code = CL_SUCCESS;
  void* address = nullptr;
  if (kind == GANTRY_MEMORY_DEVICE) {
    address = usm.clDeviceMemAllocINTEL(context, hardware.handle, nullptr, bytes, 0, &code);
    GANTRY_TRY(check(code, "clDeviceMemAllocINTEL"));
  } else if (kind == GANTRY_MEMORY_SHARED && can_share) {
    address = usm.clSharedMemAllocINTEL(context, is_alone ? hardware.handle : nullptr, nullptr,
                                        bytes, 0, &code);
    GANTRY_TRY(check(code, "clSharedMemAllocINTEL"));
  } else {
    address = usm.clHostMemAllocINTEL(context, nullptr, bytes, 0, &code);
    GANTRY_TRY(check(code, "clHostMemAllocINTEL"));
  }
  return as_address(address);
}

Result<uintptr_t> allocate_svm(const gantry_device& device, gantry_memory_kind kind, size_t bytes) {
  const cl_svm_mem_flags with_host =
      kind == GANTRY_MEMORY_DEVICE ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  return as_address(
      cl.clSVMAlloc(device.native_context(), CL_MEM_READ_WRITE | with_host, bytes, 0));
}

Result<uintptr_t> allocate_buffer(const gantry_device& device, size_t bytes, cl_mem& buffer) {
  const cl_mem_properties properties[] = {kWithDeviceAddress, CL_TRUE, 0};
  GANTRY_ASSIGN(Owned<cl_mem> made, CL_CREATE(clCreateBufferWithProperties, device.native_context(),
                                              properties, CL_MEM_READ_WRITE, bytes, nullptr));
  // It has an address for each device of the context, in their order.
  const auto devices =
      ask_list<cl_device_id>(cl.clGetContextInfo, device.native_context(), CL_CONTEXT_DEVICES);
  std::vector<cl_ulong> addresses(devices.size());
  GANTRY_TRY(CL_CALL(clGetMemObjectInfo, made.get(), kDeviceAddresses,
                     std::span(addresses).size_bytes(), addresses.data(), nullptr));
  buffer = made.release();
  return uintptr_t{
      addresses.at(std::ranges::find(devices, device.hardware.handle) - devices.begin())};
}

// One that the application has made, in our context.
std::optional<Allocation> find_foreign_usm(const gantry_device& device, const void* address) {
  if (address == nullptr || !device.hardware.uses(Strategy::kUsm)) {
    return std::nullopt;
  }
  const auto get = device.extensions().clGetMemAllocInfoINTEL;
  cl_context context = device.native_context();
  const auto type = ask<cl_uint>(get, context, address, CL_MEM_ALLOC_TYPE_INTEL);
  if (type == 0 || type == CL_MEM_TYPE_UNKNOWN_INTEL) {
    return std::nullopt;
  }
  return Allocation{
      AddressRange::of(ask<uintptr_t>(get, context, address, CL_MEM_ALLOC_BASE_PTR_INTEL),
                       ask<size_t>(get, context, address, CL_MEM_ALLOC_SIZE_INTEL)),
      type == CL_MEM_TYPE_HOST_INTEL ? GANTRY_MEMORY_PINNED : GANTRY_MEMORY_DEVICE};
}

}  // namespace

Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t alignment,
                 void** address) {
  const Hardware& hardware = device->hardware;
  const size_t padding = alignment > kDriversAlignment ? alignment : 0;
  const auto most = hardware.number<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  if (bytes > most - padding) {
    return error(GANTRY_ERROR_OUT_OF_MEMORY, "this driver allows no allocation above {}",
                 format_size(most));
  }
  bytes += padding;
  finish_freeing(*device);
  Allocation made = {
      .kind = kind,
      .strategy = kind == GANTRY_MEMORY_DEVICE ? hardware.device_memory : hardware.host_memory};
  GANTRY_ASSIGN(const uintptr_t start,
                made.strategy == Strategy::kUsm   ? allocate_usm(*device, kind, bytes)
                : made.strategy == Strategy::kSvm ? allocate_svm(*device, kind, bytes)
                                                  : allocate_buffer(*device, bytes, made.buffer));
  if (start == 0) {
    return {GANTRY_ERROR_OUT_OF_MEMORY, "the OpenCL driver gave a null address"};
  }
  made.range = AddressRange::of(start, bytes);
  device->allocations(kind).add(made);
  *address = as_pointer(align_up(start, alignment));
  return {};
}

Status mem_free(gantry_device* device, gantry_memory_kind kind, void* address) {
  std::scoped_lock lock(device->context->freeing);
  const std::optional<Allocation> found = device->allocations(kind).find(address);
  if (!found) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} was not allocated here", address);
  }
  device->allocations(kind).remove(*found);
  if (found->strategy == Strategy::kUsm) {
    return CL_CALL_IN(device->extensions(), clMemFreeINTEL, device->native_context(),
                      as_pointer(found->range.begin));
  }
  device->context->delayed_frees.add(*found);
  finish_freeing(*device);
  return {};
}

void finish_freeing(const gantry_device& device) {
  for (const Allocation& each : device.context->delayed_frees.take_due()) {
    if (each.strategy == Strategy::kSvm) {
      cl.clSVMFree(device.native_context(), as_pointer(each.range.begin));
    } else {
      cl.clReleaseMemObject(each.buffer);
    }
  }
}

Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info) {
  *info = {};
  std::optional<Allocation> found = device->find_allocation(address);
  if (!found) {
    found = find_foreign_usm(*device, address);
  }
  if (found) {
    const bool is_host =
        found->kind == GANTRY_MEMORY_PINNED || found->kind == GANTRY_MEMORY_COHERENT;
    *info = {.kind = is_host ? GANTRY_POINTER_PINNED : GANTRY_POINTER_DEVICE,
             .device_address = const_cast<void*>(address),
             .bytes = found->range.end - as_address(address)};
  }
  return {};
}

}  // namespace gantry::opencl
