// Which kind of memory serves a purpose, on a device that may lack some. Any thread may ask.
#pragma once

#include "plugins-nextgen/common/table/device_handle.h"

namespace gantry {

bool has_kind(const DeviceHandle& device, gantry_memory_kind kind);

// The host's memory in which the device's kernels can do all that they can in its own.
gantry_memory_kind host_memory_kind(const DeviceHandle& device);

// What stands for the device's own memory: the first of device, shared and host that it has.
gantry_memory_kind nearest_memory_kind(const DeviceHandle& device);

// What GANTRY_ALLOC names. If the device lacks that, this warns and gives device memory.
gantry_memory_kind mapped_memory_kind(const DeviceHandle& device);

}  // namespace gantry
