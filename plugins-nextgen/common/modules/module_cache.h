// Keeps on disk what a driver compiles when it loads an image. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/common/table/device_handle.h"
#include "support/bytes.h"

namespace gantry {

// As the plugin's `module_load`. No fault of the cache makes it fail.
Status load_through_cache(DeviceHandle& device, Bytes image, gantry_module** module);

}  // namespace gantry
