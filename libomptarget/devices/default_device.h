// OpenMP's default device: which it is in an MPI job, and what the vendor's libraries learn of it.
#pragma once

#include "plugins-nextgen/common/table/device_handle.h"

namespace gantry {

// GANTRY_DEVICE_BY_RANK spreads the MPI ranks of a node over its devices. This is called once, when
// the first devices have their numbers, which is usually before main.
void choose_default_device(int device_count);

// For a thread that is about to use an open device. If that is its default device, the vendor's
// libraries use it too, unless the program has chosen one for them.
void bind_thread_if_default(const DeviceHandle& device);

}  // namespace gantry
