// HIP's allocations. Any thread may call anything here.
#pragma once

#include "hip/call.h"

namespace gantry::hip {

// hipDeviceReset leaves this alone.
hipError_t allocate_managed(int device, size_t bytes, void*& address);
// Frees what the program has allocated there, and unpins what it has registered.
void reset_memory(int device);

}  // namespace gantry::hip
