// Keeps on disk what a driver compiles when it loads an image. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/common/table/device_handle.h"
#include "support/settings.h"
#include "support/system/disk_cache.h"

namespace gantry {

class ModuleCache : public DiskCache {
 public:
  // Empty if the cache is off, or the user has no home.
  static std::optional<ModuleCache> from_settings(const Settings& settings);

  ModuleCache(std::string folder, uint64_t limit_bytes)
      : DiskCache(std::move(folder), limit_bytes, "GANTRY_MODULE_CACHE_LIMIT") {}
};

// As the plugin's `module_load`. No fault of the cache makes it fail.
Status load_through_cache(DeviceHandle& device, Bytes image, gantry_module** module);

}  // namespace gantry
