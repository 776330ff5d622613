// gantry.h: devices.
#include "runtime/api/call.h"

namespace gantry {

GANTRY_EXPORT gantry_error_code gantry_device_get_properties(int device,
                                                             gantry_device_properties* properties) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(properties, "properties"));
    GANTRY_ASSIGN(const Device* found, find_device(device));
    const DeviceHandle& handle = found->handle();
    const gantry_device_info& info = handle.info();
    *properties = {
        .type = info.type,
        .name = info.name,
        .plugin = handle.plugin_name(),
        .architecture = info.architecture,
        .memory_bytes = info.memory_bytes,
        .compute_units = info.compute_units,
        .warp_size = info.warp_size,
        .max_threads_per_block = info.max_threads_per_block,
        .max_shared_bytes = info.max_shared_bytes,
        .max_blocks = {info.max_blocks[0], info.max_blocks[1], info.max_blocks[2]},
    };
    return {};
  });
}

}  // namespace gantry
