#include "plugins-nextgen/level_zero/gpu.h"

#include <algorithm>

#include "support/log.h"

namespace gantry::level_zero {
namespace {

using DriverHandles = std::vector<ze_driver_handle_t>;

Result<DriverHandles> start_drivers_by_type() {
  if (ze.zeInitDrivers == nullptr) {
    return DriverHandles();
  }
  DriverTypeDescriptor gpus;
  return enumerate(ze_driver_handle_t(), [&](uint32_t* count, ze_driver_handle_t* drivers) {
    return ZE_CALL(zeInitDrivers, count, drivers, &gpus);
  });
}

Result<DriverHandles> start_all_drivers() {
  GANTRY_TRY(ZE_CALL(zeInit, ZE_INIT_FLAG_GPU_ONLY));
  return enumerate(ze_driver_handle_t(), [](uint32_t* count, ze_driver_handle_t* drivers) {
    return ZE_CALL(zeDriverGet, count, drivers);
  });
}

// Old drivers answer only zeInit, which is deprecated, and a machine may have an old driver for its
// integrated GPU beside a new one. So both ways are tried, and a driver may be listed twice.
Result<DriverHandles> start_drivers() {
  Result<DriverHandles> by_type = start_drivers_by_type();
  Result<DriverHandles> all = start_all_drivers();
  if (!by_type.ok() || by_type->empty()) {
    if (all.status().is(GANTRY_ERROR_UNAVAILABLE)) {
      return all.status().within("the Level Zero loader found no GPU driver");
    }
    return all;
  }
  if (all.ok()) {
    by_type->insert(by_type->end(), all->begin(), all->end());
  }
  return by_type;
}

Result<std::shared_ptr<Driver>> examine_driver(ze_driver_handle_t handle) {
  auto driver = std::make_shared<Driver>();
  driver->handle = handle;
  GANTRY_TRY(ZE_CALL(zeDriverGetApiVersion, handle, &driver->api_version));
  GANTRY_TRY(ZE_CALL(zeDriverGetProperties, handle, &driver->properties));
  GANTRY_ASSIGN(auto extensions, ZE_LIST(zeDriverGetExtensionProperties, handle,
                                         ze_driver_extension_properties_t()));
  auto has = [&](std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& each) { return each.name == name; });
  };
  driver->relaxes_allocation_limits = has(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME);
  driver->tells_pci_addresses = has(ZE_PCI_PROPERTIES_EXT_NAME);
  return driver;
}

Status find_engines(Gpu& gpu) {
  const ze_command_queue_group_properties_t blank = {
      ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
  GANTRY_ASSIGN(auto groups, ZE_LIST(zeDeviceGetCommandQueueGroupProperties, gpu.handle, blank));
  for (uint32_t ordinal = 0; ordinal < groups.size(); ++ordinal) {
    const bool computes =
        (groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
    const bool copies = (groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY) != 0;
    if (!copies || (computes && !gpu.compute_engines.empty())) {
      continue;
    }
    for (uint32_t index = 0; index < groups[ordinal].numQueues; ++index) {
      (computes ? gpu.compute_engines : gpu.copy_engines).push_back({ordinal, index});
    }
  }
  if (gpu.compute_engines.empty()) {
    return {GANTRY_ERROR_UNSUPPORTED, "it has no compute engine"};
  }
  return {};
}

Result<Gpu> examine_gpu(const std::shared_ptr<Driver>& driver, ze_device_handle_t handle) {
  // The structure's type decides whether the timer's resolution is in hertz or in nanoseconds.
  const bool in_hertz = driver->api_version >= ZE_API_VERSION_1_2;
  Gpu gpu = {driver, handle};
  if (in_hertz) {
    gpu.properties.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  }
  GANTRY_TRY(ZE_CALL(zeDeviceGetProperties, handle, &gpu.properties));
  if (gpu.properties.type != ZE_DEVICE_TYPE_GPU) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "it is not a GPU");
  }
  const uint64_t resolution = std::max<uint64_t>(gpu.properties.timerResolution, 1);
  gpu.timer_hz = in_hertz ? resolution : 1'000'000'000 / resolution;

  GANTRY_TRY(ZE_CALL(zeDeviceGetComputeProperties, handle, &gpu.compute));
  GANTRY_TRY(ZE_CALL(zeDeviceGetModuleProperties, handle, &gpu.modules));
  GANTRY_TRY(ZE_CALL(zeDeviceGetMemoryAccessProperties, handle, &gpu.access));
  const ze_device_memory_properties_t blank = {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  GANTRY_ASSIGN(auto memories, ZE_LIST(zeDeviceGetMemoryProperties, handle, blank));
  for (const ze_device_memory_properties_t& memory : memories) {
    gpu.memory_bytes += memory.totalSize;
  }
  if (!memories.empty()) {
    gpu.first_memory = memories.front();
  }
  GANTRY_TRY(find_engines(gpu));
  return gpu;
}

Result<std::vector<ze_device_handle_t>> list_devices(const Driver& driver, bool use_subdevices) {
  GANTRY_ASSIGN(auto roots, ZE_LIST(zeDeviceGet, driver.handle, ze_device_handle_t()));
  if (!use_subdevices) {
    return roots;
  }
  std::vector<ze_device_handle_t> devices;
  for (ze_device_handle_t root : roots) {
    GANTRY_ASSIGN(auto tiles, ZE_LIST(zeDeviceGetSubDevices, root, ze_device_handle_t()));
    if (tiles.empty()) {
      tiles.push_back(root);
    }
    devices.insert(devices.end(), tiles.begin(), tiles.end());
  }
  return devices;
}

// One broken driver or card is no reason to do without the others.
void report_left_out(std::string_view what, const Status& reason) {
  log(reason.is(GANTRY_ERROR_UNSUPPORTED) ? GANTRY_LOG_INFO : GANTRY_LOG_WARN,
      "a Level Zero {} is not used: {}", what, reason.message());
}

Status add_gpus_of(ze_driver_handle_t handle, bool use_subdevices, std::vector<Gpu>& gpus) {
  GANTRY_ASSIGN(std::shared_ptr<Driver> driver, examine_driver(handle));
  auto is_this_driver = [&](const Gpu& gpu) {
    return std::ranges::equal(gpu.driver->properties.uuid.id, driver->properties.uuid.id);
  };
  if (std::ranges::any_of(gpus, is_this_driver)) {
    return {};
  }
  GANTRY_ASSIGN(auto devices, list_devices(*driver, use_subdevices));
  for (ze_device_handle_t device : devices) {
    Result<Gpu> gpu = examine_gpu(driver, device);
    if (!gpu.ok()) {
      report_left_out("device", gpu.status());
      continue;
    }
    ++driver->gpu_count;
    driver->shares_across_gpus &=
        (gpu->access.sharedCrossDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW) != 0;
    const auto place =
        gpu->is_integrated() ? gpus.end() : std::ranges::find_if(gpus, &Gpu::is_integrated);
    gpus.insert(place, std::move(*gpu));
  }
  return {};
}

}  // namespace

Driver::~Driver() {
  if (context_ != nullptr) {
    ze.zeContextDestroy(context_);
  }
}

Result<ze_context_handle_t> Driver::context() {
  std::scoped_lock lock(mutex_);
  if (context_ == nullptr) {
    const ze_context_desc_t descriptor = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    GANTRY_TRY(ZE_CALL(zeContextCreate, handle, &descriptor, &context_));
  }
  return context_;
}

Result<std::vector<Gpu>> find_gpus(bool use_subdevices) {
  GANTRY_ASSIGN(DriverHandles drivers, start_drivers());
  std::vector<Gpu> gpus;
  for (auto driver = drivers.begin(); driver != drivers.end(); ++driver) {
    if (std::find(drivers.begin(), driver, *driver) != driver) {
      continue;
    }
    if (Status added = add_gpus_of(*driver, use_subdevices, gpus); !added.ok()) {
      report_left_out("driver", added);
    }
  }
  return gpus;
}

}  // namespace gantry::level_zero
