// The counter that a kernel reads for omp_get_wtime. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/opencl/hardware.h"
#include "plugins-nextgen/opencl/rewriting.h"

namespace gantry::opencl {

Clock clock_of(const Hardware& device);
uint64_t clock_hz_of(const Hardware& device);

}  // namespace gantry::opencl
