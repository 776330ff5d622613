// Pinned host memory: our own, and the application's. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/cuda/context.h"

namespace gantry::cuda {

// The device's context is current in these two. A block lies on a page boundary, and where the
// device can register memory, the host can still read and write it after cudaDeviceReset.
Result<void*> allocate_pinned(gantry_device& device, size_t bytes);
Status free_pinned(gantry_device& device, void* address);

// The table's slots of the same names.
Status host_pin(gantry_device* device, void* host, size_t bytes, void** device_address);
Status host_unpin(gantry_device* device, void* host);

}  // namespace gantry::cuda
