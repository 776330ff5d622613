// The machine's Level Zero drivers and their GPUs, and what each says of itself.
//
// All of it is gathered by find_gpus, and from then on any thread may use it.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>

#include "gantry/plugin.h"
#include "plugins-nextgen/level_zero/loader.h"
#include "support/plugin/spirv.h"

namespace gantry::level_zero {

class Driver {
 public:
  ~Driver();

  // One for all of the driver's GPUs, so that each can reach the host memory of the others. It is
  // made by the first call.
  Result<ze_context_handle_t> context();

  ze_driver_handle_t handle = nullptr;
  ze_api_version_t api_version = ZE_API_VERSION_1_0;
  ze_driver_properties_t properties = {ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  bool relaxes_allocation_limits = false;
  bool tells_pci_addresses = false;
  size_t gpu_count = 0;
  bool shares_across_gpus = true;  // one shared allocation can serve them all

 private:
  std::mutex mutex_;
  ze_context_handle_t context_ = nullptr;
};

// One queue of a queue group.
struct EngineAddress {
  uint32_t ordinal;
  uint32_t index;
};

// A device of a driver, or one tile of it.
struct Gpu {
  bool is_integrated() const {
    return (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0;
  }

  uint32_t max_group_size() const {
    return std::min({compute.maxTotalGroupSize, compute.maxGroupSizeX, spirv::kMostThreads});
  }

  std::shared_ptr<Driver> driver;
  ze_device_handle_t handle;
  ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                                       .type = ZE_DEVICE_TYPE_GPU};
  ze_device_compute_properties_t compute = {ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ze_device_module_properties_t modules = {ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  ze_device_memory_access_properties_t access = {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  uint64_t memory_bytes = 0;
  ze_device_memory_properties_t first_memory = {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  uint64_t timer_hz = 0;
  std::vector<EngineAddress> compute_engines;  // of one group, and usually only one
  std::vector<EngineAddress> copy_engines;     // those that do nothing else, of every group
};

// Discrete cards come first. GANTRY_ERROR_UNAVAILABLE means that the loader found no driver.
Result<std::vector<Gpu>> find_gpus(bool use_subdevices);

}  // namespace gantry::level_zero
