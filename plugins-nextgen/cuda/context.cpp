#include "plugins-nextgen/cuda/context.h"

namespace gantry::cuda {
namespace {

// The driver never gives two contexts the same id, nor two allocations.
CUresult identify_context(const gantry_device& device, unsigned long long* id) {
  if (driver.cuCtxGetId != nullptr) {
    return driver.cuCtxGetId(device.context, id);
  }
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  void* answer = id;
  return driver.cuPointerGetAttributes(1, &asked, &answer, device.sentinel);
}

CUcontext current_context() {
  CUcontext current = nullptr;
  driver.cuCtxGetCurrent(&current);
  return current;
}

}  // namespace

Status remember_context(gantry_device& device) {
  if (driver.cuCtxGetId == nullptr) {
    GANTRY_TRY(CUDA_CALL(cuCtxPushCurrent, device.context));
    Status allocated = CUDA_CALL(cuMemAlloc, &device.sentinel, 1);
    driver.cuCtxPopCurrent(nullptr);
    GANTRY_TRY(std::move(allocated));
  }
  return check(identify_context(device, &device.context_id), "asking for the context's id");
}

void forget_context(gantry_device& device) {
  if (device.sentinel == 0) {
    return;
  }
  if (const ContextScope scope(device); scope.is_alive()) {
    driver.cuMemFree(device.sentinel);
  }
}

Status check_context(const gantry_device& device) {
  unsigned long long id = 0;
  const CUresult result = identify_context(device, &id);
  // Any other failure, such as a kernel's fault, is left for the next call to report.
  if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT ||
      (result == CUDA_SUCCESS && id != device.context_id)) {
    return {GANTRY_ERROR_DEVICE_LOST,
            "the program has destroyed its CUDA context, and all data in it; call cudaDeviceReset "
            "only after the last use of the device"};
  }
  return {};
}

Status check_source(const gantry_device& source) {
  const Status alive = check_context(source);
  return alive.ok() ? Status()
                    : error(GANTRY_ERROR_FAILED, "the source device: {}", alive.message());
}

ContextScope::ContextScope(const gantry_device& device, bool is_launch)
    : status_(check_context(device)) {
  if (!is_launch) {
    relaxed_.emplace();
  }
  CUcontext current = current_context();
  if (!is_alive() || current == device.context) {
    return;
  }
  driver.cuCtxSetCurrent(device.context);
  // The CUDA runtime works in the thread's context, and gives a thread that has none the primary
  // context of device 0. So that one can stay, which saves later calls the switch.
  if (current != nullptr || device.handle != 0 || device.is_adopted) {
    previous_ = current;
  }
}

void device_bind_thread(gantry_device* device) {
  if (current_context() == nullptr && check_context(*device).ok()) {
    driver.cuCtxSetCurrent(device->context);
  }
}

}  // namespace gantry::cuda
