#include "plugins-nextgen/cuda/device.h"

#include "plugins-nextgen/cuda/memory.h"
#include "plugins-nextgen/cuda/queue.h"
#include "support/bytes.h"
#include "support/device_ids.h"
#include "support/plugin/exit.h"

namespace gantry::cuda {
namespace {

// From OpenMP's "Additional Definitions".
constexpr int32_t kRuntimeCudaDriver = 2;

const gantry_services* services = nullptr;

// Zero if the driver does not know it.
uint32_t attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  driver.cuDeviceGetAttribute(&value, which, device);
  return value;
}

// Kernels without Gantry's device runtime print through a buffer of the driver's, which loses what
// does not fit. The driver refuses to enlarge it once a kernel has printed, which is no failure.
void enlarge_printf_buffer(gantry_device& device) {
  const uint64_t wanted = services->setting_number("GANTRY_PRINTF_BUFFER_SIZE");
  const ContextScope scope(device);
  size_t bytes = 0;
  if (driver.cuCtxGetLimit(&bytes, CU_LIMIT_PRINTF_FIFO_SIZE) == CUDA_SUCCESS && bytes < wanted) {
    driver.cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, wanted);
  }
}

Status finish_opening(gantry_device* opened, gantry_device** device) {
  if (Status remembered = remember_context(*opened); !remembered.ok()) {
    device_close(opened);
    return remembered;
  }
  opened->reaches_registered_memory =
      attribute(opened->handle, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED) != 0 &&
      attribute(opened->handle, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) != 0;
  enlarge_printf_buffer(*opened);
  *device = opened;
  return {};
}

}  // namespace

uint32_t compute_capability(uint32_t index) {
  CUdevice device = 0;
  if (driver.cuDeviceGet(&device, static_cast<int>(index)) != CUDA_SUCCESS) {
    return 0;
  }
  return attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
         attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

Status init(const gantry_services* given, uint32_t* device_count) {
  services = given;
  GANTRY_TRY(open_driver());
  announce_exit_to(*services);
  int count = 0;
  GANTRY_TRY(CUDA_CALL(cuDeviceGetCount, &count));
  *device_count = count;
  return {};
}

Status device_info(uint32_t index, gantry_device_info* info) {
  CUdevice device = 0;
  size_t memory_bytes = 0;
  CUuuid uuid{};
  GANTRY_TRY(CUDA_CALL(cuDeviceGet, &device, static_cast<int>(index)));
  GANTRY_TRY(CUDA_CALL(cuDeviceTotalMem, &memory_bytes, device));
  GANTRY_TRY(CUDA_CALL(cuDeviceGetUuid, &uuid, device));
  *info = {
      .type = GANTRY_DEVICE_GPU,
      .features = GANTRY_FEATURE_COPIES_PAGEABLE | GANTRY_FEATURE_DRIVER_HEAP |
                  GANTRY_FEATURE_COMPUTES_IN_PINNED | GANTRY_FEATURE_ALLOWS_RACING_READS |
                  GANTRY_FEATURE_GROWS_STACK,
      .vendor = "nvidia",
      .vendor_id = kVendorNvidia,
      .foreign_runtime = "cuda_driver",
      .foreign_runtime_id = kRuntimeCudaDriver,
      .memory_bytes = memory_bytes,
      .clock_hz = 1'000'000'000,  // %globaltimer counts nanoseconds
      .compute_units = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .warp_size = attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .max_threads_per_block = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .max_threads_per_unit = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .max_shared_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .max_blocks = {attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                     attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                     attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      .max_grid_threads = UINT64_MAX,
      .max_async_copy_bytes = services->setting_number("LIBOMPTARGET_CUDA_MAX_ASYNC_COPY_BYTES"),
      .spin_nanoseconds = 2'000'000,
      .queue_depth = kQueueDepth,
      .max_waiting_copy_bytes = UINT64_MAX,
      // An H200 starts a block every 0.6 ns, and streams 3 KiB in that time.
      .light_iterations = 4,
      .in_place_threads = 4096,
      .core_clock_khz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .memory_clock_khz = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
      .memory_bus_bits = attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
      .registers_per_block = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .shared_bytes_per_unit =
          attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .cache_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
  };
  if (attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0) {
    info->features |= GANTRY_FEATURE_REACHES_HOST_MEMORY;
  }
  if (attribute(device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0) {
    info->features |= GANTRY_FEATURE_SHARES_CONCURRENTLY;
  }
  set_text(info->architecture, fmt::format("sm_{}", compute_capability(index)));
  // As nvidia-smi prints it.
  set_text(info->uuid, "GPU-" + spell_uuid(std::as_bytes(std::span(uuid.bytes))));
  set_text(info->pci_address,
           spell_pci_address(attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                             attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                             attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0));
  return CUDA_CALL(cuDeviceGetName, info->name, sizeof info->name, device);
}

Status device_open(uint32_t index, int32_t /*number*/, gantry_device** device) {
  const RelaxedCapture relaxed;
  CUdevice handle = 0;
  CUcontext context = nullptr;
  GANTRY_TRY(CUDA_CALL(cuDeviceGet, &handle, static_cast<int>(index)));
  GANTRY_TRY(CUDA_CALL(cuDevicePrimaryCtxRetain, &context, handle));
  return finish_opening(new gantry_device{handle, context}, device);
}

Status device_adopt(uint32_t index, int32_t /*number*/, void* context, gantry_device** device) {
  const RelaxedCapture relaxed;
  auto* adopted = static_cast<CUcontext>(context);
  CUdevice handle = 0;
  GANTRY_TRY(CUDA_CALL(cuDeviceGet, &handle, static_cast<int>(index)));
  GANTRY_TRY(CUDA_CALL(cuCtxPushCurrent, adopted));
  CUdevice owner = 0;
  Status asked = CUDA_CALL(cuCtxGetDevice, &owner);
  driver.cuCtxPopCurrent(&adopted);
  GANTRY_TRY(std::move(asked));
  if (owner != handle) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the context is of CUDA device {}, not of {}",
                 owner, handle);
  }
  return finish_opening(new gantry_device{.handle = handle, .context = adopted, .is_adopted = true},
                        device);
}

void device_close(gantry_device* device) {
  const RelaxedCapture relaxed;
  for (gantry_ticket* progress : device->spare_progress) {
    (void)mem_free(device, GANTRY_MEMORY_COHERENT, progress);
  }
  forget_context(*device);
  if (!device->is_adopted) {
    driver.cuDevicePrimaryCtxRelease(device->handle);
  }
  delete device;
}

Status device_limit(gantry_device* device, gantry_limit limit, uint64_t value) {
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  CUlimit which =
      limit == GANTRY_LIMIT_STACK_BYTES ? CU_LIMIT_STACK_SIZE : CU_LIMIT_MALLOC_HEAP_SIZE;
  // The application's own kernels may depend on a larger one that it has asked for.
  size_t present = 0;
  GANTRY_TRY(CUDA_CALL(cuCtxGetLimit, &present, which));
  return value > present ? CUDA_CALL(cuCtxSetLimit, which, value) : Status();
}

}  // namespace gantry::cuda
