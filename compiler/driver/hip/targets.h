// The devices that gantry-hipcc builds for.
#pragma once

#include "compiler/driver/hip/options.h"

namespace gantry::cc::hip {

// Those of --offload-arch, of GANTRY_OFFLOAD_ARCH or of HIP_PLATFORM, whichever is given first.
// Otherwise this machine's, and any that nvcc's options name. There is at least one, and no repeat.
Result<Arguments> choose_architectures(const Options& options, const Toolchain& toolchain);

}  // namespace gantry::cc::hip
