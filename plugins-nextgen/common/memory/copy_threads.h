// memcpy shared among a few threads, because one core cannot keep a GPU's link busy.
//
// Any thread may call anything here. The helpers start on first need, stay within the process's
// affinity, sleep when idle and are never joined. Each NUMA node with a device has its own, if the
// process has enough cores there. They serve one caller at a time; the others copy alone meanwhile.
#pragma once

#include <cstddef>

#include "gantry/plugin.h"

namespace gantry {

// To or from the staging memory of `device`, whose link the bytes cross in that direction.
void parallel_memcpy(const gantry_device_info& device, gantry_direction direction, void* to,
                     const void* from, size_t bytes);

}  // namespace gantry
