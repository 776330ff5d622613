// Keeps a driver from interfering with the program's signals and its exit.
#pragma once

#include "plugins-nextgen/opencl/hardware.h"

namespace gantry::opencl {

// For `init`, which holds the dynamic loader's lock.
void keep_driver_out_of_process(const Hardware& device);

}  // namespace gantry::opencl
