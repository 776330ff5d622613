// Does what gantry-hipcc has been asked to: compiles each source, and links as gantry-c++ does.
//
// A HIP source gets one pass of clang for each device, and then one for the host, whose object
// holds what those have made.
#pragma once

#include "compiler/driver/hip/options.h"

namespace gantry::cc::hip {

// It reads GANTRY_OFFLOAD_ARCH and HIP_PLATFORM.
Status build(const Options& options, const Toolchain& toolchain);

}  // namespace gantry::cc::hip
