// The driver, its devices and contexts.
#include "simulators/level_zero/api/call.h"
#include "simulators/level_zero/api/limits.h"
#include "simulators/level_zero/executor/imports.h"

namespace gantry::sim::ze {
namespace {

constexpr uint32_t kIntel = 0x8086;
constexpr uint64_t kTicksPerSecond = 1'000'000'000;

// ---- The driver ---------------------------------------------------------------------------------

ze_result_t zeInit(Call& call, ze_init_flags_t flags) {
  bool wants_gpus = flags == 0 || (flags & ZE_INIT_FLAG_GPU_ONLY) != 0;
  return wants_gpus && !call->devices.empty() ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t start_and_init(ze_init_flags_t flags) {
  Call::start_machine();
  return GANTRY_ZE_ENTRY_FAILING(zeInit, ZE_RESULT_ERROR_UNINITIALIZED)(flags);
}

ze_result_t zeDriverGet(Call& call, uint32_t* count, ze_driver_handle_t* drivers) {
  return enumerate(1, count, drivers,
                   [&](ze_driver_handle_t& handle, uint32_t) { hand_out(*call->driver, &handle); });
}

ze_result_t zeDriverGetApiVersion(Call& call, ze_driver_handle_t driver,
                                  ze_api_version_t* version) {
  call.get<Driver>(driver);
  *version = static_cast<ze_api_version_t>(call->platform.generation->api_version);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetProperties(Call& call, ze_driver_handle_t driver,
                                  ze_driver_properties_t* out) {
  call.get<Driver>(driver);
  call.blank(out, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  out->driverVersion = call->platform.generation->driver_version;
  std::memcpy(out->uuid.id, &out->driverVersion, sizeof out->driverVersion);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionProperties(Call& call, ze_driver_handle_t driver, uint32_t* count,
                                           ze_driver_extension_properties_t* extensions) {
  call.get<Driver>(driver);
  constexpr std::array kNames{ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_FLOAT_ATOMICS_EXT_NAME,
                              ZE_PCI_PROPERTIES_EXT_NAME};
  return enumerate(kNames.size(), count, extensions, [&](auto& extension, uint32_t index) {
    set_text(extension.name, kNames[index]);
    extension.version = version(1, 0);
  });
}

// ---- Devices ------------------------------------------------------------------------------------

ze_result_t list_devices(const std::vector<Device*>& devices, uint32_t* count,
                         ze_device_handle_t* handles) {
  return enumerate(devices.size(), count, handles, [&](ze_device_handle_t& handle, uint32_t index) {
    hand_out(*devices[index], &handle);
  });
}

ze_result_t zeDeviceGet(Call& call, ze_driver_handle_t driver, uint32_t* count,
                        ze_device_handle_t* devices) {
  call.get<Driver>(driver);
  return list_devices(call->devices, count, devices);
}

ze_result_t zeDeviceGetSubDevices(Call& call, ze_device_handle_t device, uint32_t* count,
                                  ze_device_handle_t* parts) {
  return list_devices(call.get<Device>(device).sub_devices, count, parts);
}

ze_result_t zeDeviceGetProperties(Call& call, ze_device_handle_t handle,
                                  ze_device_properties_t* out) {
  const auto& device = call.get<Device>(handle);
  const Chip& chip = *device.gpu->chip;
  bool counts_in_hertz = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  call.blank(out, counts_in_hertz ? out->stype : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  out->type = ZE_DEVICE_TYPE_GPU;
  out->vendorId = kIntel;
  out->deviceId = chip.pci_id;
  out->flags = chip.is_integrated ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
  if (device.root != &device) {
    out->flags |= ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE;
    out->subdeviceId = device.first_tile;
  }
  out->coreClockRate = 1000;
  out->maxMemAllocSize = largest_plain_allocation(call->platform);
  out->maxHardwareContexts = 65536;
  out->physicalEUSimdWidth = kDefaultSubGroupSize;
  out->numThreadsPerEU = 8;
  out->numEUsPerSubslice = 8;
  out->numSubslicesPerSlice = call->platform.compute_units;
  out->numSlices = device.tiles;
  out->timerResolution = counts_in_hertz ? kTicksPerSecond : 1;
  out->timestampValidBits = 64;
  out->kernelTimestampValidBits = 64;
  // One tile has the same identity as a sub-device and, under ZE_AFFINITY_MASK, as a root.
  bool is_part = device.tiles < chip.sub_devices;
  const uint32_t uuid[] = {kIntel, chip.pci_id, device.gpu->index,
                           is_part ? device.first_tile + 1 : 0};
  std::memcpy(out->uuid.id, uuid, sizeof uuid);
  set_text(out->name, fmt::format("Simulated Intel GPU ({})", chip.name));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetComputeProperties(Call& call, ze_device_handle_t device,
                                         ze_device_compute_properties_t* out) {
  const Chip& chip = *call.get<Device>(device).gpu->chip;
  call.blank(out, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  out->maxTotalGroupSize = chip.max_group_size;
  out->maxGroupSizeX = out->maxGroupSizeY = out->maxGroupSizeZ = chip.max_group_size;
  out->maxGroupCountX = out->maxGroupCountY = out->maxGroupCountZ = UINT32_MAX;
  out->maxSharedLocalMemory = chip.work_group_bytes;
  out->numSubGroupSizes = kSubGroupSizes.size();
  std::ranges::copy(kSubGroupSizes, out->subGroupSizes);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetModuleProperties(Call& call, ze_device_handle_t device,
                                        ze_device_module_properties_t* out) {
  constexpr ze_device_fp_flags_t kArithmetic =
      ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
      ZE_DEVICE_FP_FLAG_FMA;
  constexpr ze_device_fp_atomic_ext_flags_t kAllAtomics =
      ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD |
      ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE |
      ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX;
  const Chip& chip = *call.get<Device>(device).gpu->chip;
  call.blank(out, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  out->spirvVersionSupported = call->platform.generation->spirv_version;
  out->flags = ZE_DEVICE_MODULE_FLAG_FP16;
  out->flags |= chip.has_double ? ZE_DEVICE_MODULE_FLAG_FP64 : 0;
  out->flags |= ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  out->fp16flags = out->fp32flags = kArithmetic;
  out->fp64flags = chip.has_double ? kArithmetic : 0;
  out->maxArgumentsSize = kMaxArgumentBytes;
  out->printfBufferSize = kPrintfBytes;
  std::memcpy(out->nativeKernelSupported.id, &chip.pci_id, sizeof chip.pci_id);
  if (auto* atomics = find_extension<ze_float_atomic_ext_properties_t>(
          out->pNext, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES)) {
    atomics->fp16Flags = 0;
    atomics->fp32Flags = kAllAtomics;
    atomics->fp64Flags = chip.has_double ? kAllAtomics : 0;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCommandQueueGroupProperties(Call& call, ze_device_handle_t device,
                                                   uint32_t* count,
                                                   ze_command_queue_group_properties_t* all) {
  std::span<const QueueGroup> groups = queue_groups(*call.get<Device>(device).gpu->chip);
  return enumerate(groups.size(), count, all, [&](auto& out, uint32_t ordinal) {
    call.blank(&out, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
    out.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    out.flags |= groups[ordinal].computes ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0;
    out.maxMemoryFillPatternSize = groups[ordinal].longest_fill_pattern;
    out.numQueues = groups[ordinal].queues;
  });
}

ze_result_t zeDeviceGetMemoryProperties(Call& call, ze_device_handle_t handle, uint32_t* count,
                                        ze_device_memory_properties_t* all) {
  const auto& device = call.get<Device>(handle);
  return enumerate(1, count, all, [&](auto& out, uint32_t) {
    call.blank(&out, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
    out.maxClockRate = 1000;
    out.maxBusWidth = 64;
    out.totalSize = call->platform.memory_mib * kMiB / device.root->tiles * device.tiles;
    set_text(out.name, device.gpu->chip->is_integrated ? "DDR" : "HBM");
  });
}

ze_result_t zeDeviceGetMemoryAccessProperties(Call& call, ze_device_handle_t device,
                                              ze_device_memory_access_properties_t* out) {
  constexpr ze_memory_access_cap_flags_t kPlain = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  constexpr ze_memory_access_cap_flags_t kAtomic = kPlain | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  const Device& root = *call.get<Device>(device).root;
  call.blank(out, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  out->hostAllocCapabilities = root.gpu->chip->has_host_atomics ? kAtomic : kPlain;
  out->deviceAllocCapabilities = kAtomic;
  out->sharedSingleDeviceAllocCapabilities = kAtomic;
  // Only the tiles of a lone GPU share memory.
  if (call->devices.size() == 1 && !root.sub_devices.empty()) {
    out->sharedCrossDeviceAllocCapabilities = kAtomic | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT |
                                              ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCacheProperties(Call& call, ze_device_handle_t device, uint32_t* count,
                                       ze_device_cache_properties_t* all) {
  call.get<Device>(device);
  return enumerate(1, count, all, [&](auto& out, uint32_t) {
    call.blank(&out, ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES).cacheSize = 16 * kMiB;
  });
}

ze_result_t zeDeviceCanAccessPeer(Call& call, ze_device_handle_t device, ze_device_handle_t peer,
                                  ze_bool_t* can) {
  *can = can_access_peer(call->platform, call.get<Device>(device), call.get<Device>(peer)) ? 1 : 0;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetP2PProperties(Call& call, ze_device_handle_t device, ze_device_handle_t peer,
                                     ze_device_p2p_properties_t* out) {
  call.blank(out, ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES);
  if (can_access_peer(call->platform, call.get<Device>(device), call.get<Device>(peer))) {
    out->flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDevicePciGetPropertiesExt(Call& call, ze_device_handle_t device,
                                        ze_pci_ext_properties_t* out) {
  out->address = {.bus = call.get<Device>(device).gpu->index + 1};
  out->maxSpeed = {.genVersion = -1, .width = -1, .maxBandwidth = -1};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetStatus(Call& call, ze_device_handle_t device) {
  return call.get<Device>(device).root->is_lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetGlobalTimestamps(Call& call, ze_device_handle_t device, uint64_t* on_host,
                                        uint64_t* on_device) {
  call.get<Device>(device);
  *on_host = *on_device = device_nanoseconds();
  return ZE_RESULT_SUCCESS;
}

// ---- Contexts -----------------------------------------------------------------------------------

ze_result_t zeContextCreateEx(Call& call, ze_driver_handle_t driver, const ze_context_desc_t* desc,
                              uint32_t count, ze_device_handle_t* devices,
                              ze_context_handle_t* out) {
  call.get<Driver>(driver);
  call.expect(desc, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  auto& context = call->create<Context>();
  for (ze_device_handle_t device : std::span(devices, count)) {
    context.devices.push_back(&call.get<Device>(device));
  }
  return hand_out(context, out);
}

ze_result_t zeContextCreate(Call& call, ze_driver_handle_t driver, const ze_context_desc_t* desc,
                            ze_context_handle_t* out) {
  return zeContextCreateEx(call, driver, desc, 0, nullptr, out);
}

ze_result_t zeContextDestroy(Call& call, ze_context_handle_t handle) {
  auto& context = call.get<Context>(handle);
  ze_result_t result = call.destroy(context);
  for (Allocation* allocation : call->space.allocations_of(context)) {
    call->space.free(*allocation);
  }
  return result;
}

ze_result_t zeContextGetStatus(Call& call, ze_context_handle_t handle) {
  const auto& context = call.get<Context>(handle);
  bool is_lost = std::ranges::any_of(context.devices.empty() ? call->devices : context.devices,
                                     [](const Device* device) { return device->root->is_lost; });
  return is_lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

}  // namespace

void add_device_entries(ze_dditable_t& tables) {
  tables.Global.pfnInit = start_and_init;
  tables.Driver.pfnGet = GANTRY_ZE_ENTRY(zeDriverGet);
  tables.Driver.pfnGetApiVersion = GANTRY_ZE_ENTRY(zeDriverGetApiVersion);
  tables.Driver.pfnGetProperties = GANTRY_ZE_ENTRY(zeDriverGetProperties);
  tables.Driver.pfnGetExtensionProperties = GANTRY_ZE_ENTRY(zeDriverGetExtensionProperties);
  tables.Device.pfnGet = GANTRY_ZE_ENTRY(zeDeviceGet);
  tables.Device.pfnGetSubDevices = GANTRY_ZE_ENTRY(zeDeviceGetSubDevices);
  tables.Device.pfnGetProperties = GANTRY_ZE_ENTRY(zeDeviceGetProperties);
  tables.Device.pfnGetComputeProperties = GANTRY_ZE_ENTRY(zeDeviceGetComputeProperties);
  tables.Device.pfnGetModuleProperties = GANTRY_ZE_ENTRY(zeDeviceGetModuleProperties);
  tables.Device.pfnGetCommandQueueGroupProperties =
      GANTRY_ZE_ENTRY(zeDeviceGetCommandQueueGroupProperties);
  tables.Device.pfnGetMemoryProperties = GANTRY_ZE_ENTRY(zeDeviceGetMemoryProperties);
  tables.Device.pfnGetMemoryAccessProperties = GANTRY_ZE_ENTRY(zeDeviceGetMemoryAccessProperties);
  tables.Device.pfnGetCacheProperties = GANTRY_ZE_ENTRY(zeDeviceGetCacheProperties);
  tables.Device.pfnCanAccessPeer = GANTRY_ZE_ENTRY(zeDeviceCanAccessPeer);
  tables.Device.pfnGetP2PProperties = GANTRY_ZE_ENTRY(zeDeviceGetP2PProperties);
  tables.Device.pfnPciGetPropertiesExt = GANTRY_ZE_ENTRY(zeDevicePciGetPropertiesExt);
  tables.Device.pfnGetStatus =
      GANTRY_ZE_ENTRY_FAILING(zeDeviceGetStatus, ZE_RESULT_ERROR_DEVICE_LOST);
  tables.Device.pfnGetGlobalTimestamps = GANTRY_ZE_ENTRY(zeDeviceGetGlobalTimestamps);
  tables.Context.pfnCreate = GANTRY_ZE_ENTRY(zeContextCreate);
  tables.Context.pfnCreateEx = GANTRY_ZE_ENTRY(zeContextCreateEx);
  tables.Context.pfnDestroy = GANTRY_ZE_ENTRY(zeContextDestroy);
  tables.Context.pfnGetStatus =
      GANTRY_ZE_ENTRY_FAILING(zeContextGetStatus, ZE_RESULT_ERROR_DEVICE_LOST);
}

}  // namespace gantry::sim::ze
