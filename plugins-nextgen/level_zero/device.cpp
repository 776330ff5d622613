#include "plugins-nextgen/level_zero/device.h"

#include <algorithm>

#include "support/bytes.h"
#include "support/device_ids.h"
#include "support/log.h"
#include "support/plugin/exit.h"

namespace gantry::level_zero {
namespace {

// From OpenMP's "Additional Definitions".
constexpr int32_t kRuntimeLevelZero = 6;

struct Machine {
  Options options;
  std::vector<Gpu> gpus;
};

Machine* machine = nullptr;

std::string pci_address_of(const Gpu& gpu) {
  ze_pci_ext_properties_t pci = {ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
  if (!gpu.driver->tells_pci_addresses || ze.zeDevicePciGetPropertiesExt == nullptr ||
      !ZE_CALL(zeDevicePciGetPropertiesExt, gpu.handle, &pci).ok()) {
    return {};
  }
  const auto [domain, bus, device, function] = pci.address;
  return spell_pci_address(domain, bus, device, function);
}

uint32_t xe_cores(const Gpu& gpu) {
  return std::max(gpu.properties.numSlices * gpu.properties.numSubslicesPerSlice, 1U);
}

// Each hardware thread runs one sub-group.
uint32_t threads_per_xe_core(const Gpu& gpu) {
  const uint32_t widest = std::ranges::max(gpu.compute.subGroupSizes);
  return std::max(gpu.properties.numEUsPerSubslice * gpu.properties.numThreadsPerEU * widest,
                  gpu.compute.maxTotalGroupSize);
}

uint32_t features_of(const Gpu& gpu) {
  uint32_t features = 0;
  if ((gpu.access.sharedSystemAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW) != 0) {
    features |= GANTRY_FEATURE_REACHES_HOST_MEMORY | GANTRY_FEATURE_COPIES_PAGEABLE;
  }
  if ((gpu.access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) !=
      0) {
    features |= GANTRY_FEATURE_SHARES_CONCURRENTLY;
  }
  // Intel's driver copies any memory, by pinning it for each copy, but the specification does not
  // promise that. So it is relied on only where the user asks for it.
  if (options().direct_copy_bytes != 0) {
    features |= GANTRY_FEATURE_COPIES_PAGEABLE;
  }
  if ((gpu.access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC) == 0) {
    features |= GANTRY_FEATURE_NO_HOST_ATOMICS;
  }
  return features;
}

// It leaves out the device's UUID, so that like cards share their binaries, and the driver's, which
// Intel's driver makes from the time of day.
std::string build_key_of(const Gpu& gpu) {
  return fmt::format("{:x}:{:x} {} cores {} modules {:x} {} driver {:x} api {:x} flags {}",
                     gpu.properties.vendorId, gpu.properties.deviceId, gpu.properties.name,
                     xe_cores(gpu), gpu.modules.flags,
                     spell_uuid_reversed(gpu.modules.nativeKernelSupported.id),
                     gpu.driver->properties.driverVersion,
                     static_cast<uint32_t>(gpu.driver->api_version), options().flags_for({}));
}

gantry_device* open_in(ze_context_handle_t context, const Gpu& gpu) {
  const CommandMode mode = options().command_mode;
  const bool in_order = gpu.driver->api_version >= kInOrderVersion &&
                        (mode == CommandMode::kInOrder || mode == CommandMode::kSync);
  return new gantry_device{gpu,
                           context,
                           {context, gpu.handle},
                           {context, gpu.handle, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP},
                           build_key_of(gpu),
                           in_order};
}

}  // namespace

const Options& options() {
  return machine->options;
}

const Gpu& gpu_at(uint32_t index) {
  return machine->gpus[index];
}

Status init(const gantry_services* services, uint32_t* device_count) {
  set_log_level(services->log_level);
  hand_log_to(services->log);
  Options chosen = Options::read(*services);
  const VendorLoading loading(*services);
  GANTRY_TRY(open_loader());
  GANTRY_ASSIGN(std::vector<Gpu> gpus, find_gpus(chosen.use_subdevices));
  *device_count = gpus.size();
  machine = new Machine{std::move(chosen), std::move(gpus)};
  return {};
}

void shutdown() {
  delete std::exchange(machine, nullptr);
}

Status device_info(uint32_t index, gantry_device_info* info) {
  const Gpu& gpu = gpu_at(index);
  *info = {
      .type = GANTRY_DEVICE_GPU,
      .features = features_of(gpu),
      .architecture = "spirv64",
      .vendor = "intel",
      .vendor_id = kVendorIntel,
      .foreign_runtime = "level_zero",
      .foreign_runtime_id = kRuntimeLevelZero,
      .memory_bytes = gpu.memory_bytes,
      .clock_hz = gpu.timer_hz,
      .compute_units = xe_cores(gpu),
      .warp_size = spirv::kWarpSize,
      .max_threads_per_block = gpu.max_group_size(),
      .max_threads_per_unit = threads_per_xe_core(gpu),
      .max_shared_bytes = gpu.compute.maxSharedLocalMemory,
      .max_blocks = {gpu.compute.maxGroupCountX, gpu.compute.maxGroupCountY,
                     gpu.compute.maxGroupCountZ},
      .max_grid_threads = UINT32_MAX,
      .max_async_copy_bytes = options().max_async_copy_bytes,
      .spin_nanoseconds = 2'000'000,
      .direct_copy_bytes = options().direct_copy_bytes,
      .queue_depth = options().command_mode == CommandMode::kSync ? 0 : kQueueDepth,
      // A larger one would wait on a copy engine, which other queues share.
      .max_waiting_copy_bytes = std::max<uint64_t>(options().copy_engine_bytes, 1) - 1,
      .light_iterations = 2,
      .in_place_threads = 1024,
      .core_clock_khz = gpu.properties.coreClockRate * 1000,
      .memory_clock_khz = gpu.first_memory.maxClockRate * 1000,
      .memory_bus_bits = gpu.first_memory.maxBusWidth,
  };
  if ((gpu.access.deviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW) == 0) {
    info->missing_memory_kinds |= 1U << GANTRY_MEMORY_DEVICE;
  }
  std::ranges::copy(options().pools, info->pools);
  set_text(info->name, gpu.properties.name);
  set_text(info->pci_address, pci_address_of(gpu));
  set_text(info->uuid, spell_uuid_reversed(gpu.properties.uuid.id));
  return {};
}

Status device_open(uint32_t index, int32_t /*number*/, gantry_device** device) {
  const Gpu& gpu = gpu_at(index);
  GANTRY_ASSIGN(ze_context_handle_t context, gpu.driver->context());
  *device = open_in(context, gpu);
  return {};
}

Status device_adopt(uint32_t index, int32_t /*number*/, void* context, gantry_device** device) {
  auto* adopted = static_cast<ze_context_handle_t>(context);
  GANTRY_TRY(ZE_CALL(zeContextGetStatus, adopted));
  *device = open_in(adopted, gpu_at(index));
  return {};
}

Result<ze_command_queue_handle_t> command_queue_of(gantry_device& device) {
  std::scoped_lock lock(device.making_queue);
  if (device.command_queue == nullptr) {
    const EngineAddress engine = device.gpu.compute_engines.front();
    const ze_command_queue_desc_t descriptor = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                                .ordinal = engine.ordinal,
                                                .index = engine.index,
                                                .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    GANTRY_TRY(ZE_CALL(zeCommandQueueCreate, device.context, device.gpu.handle, &descriptor,
                       &device.command_queue));
  }
  return device.command_queue;
}

void device_close(gantry_device* device) {
  if (device->command_queue != nullptr) {
    ze.zeCommandQueueDestroy(device->command_queue);
  }
  delete device;
}

}  // namespace gantry::level_zero
