// How many blocks of a kernel fit on a compute unit, which HSA does not say. A pure function.
#pragma once

#include "support/images/amdgpu/code_object.h"

namespace gantry::amdgpu {

// GANTRY_UNKNOWN but for the MI200 and later Instinct chips, and Radeons from RDNA 2 to RDNA 4.
uint32_t blocks_per_unit(std::string_view processor, uint32_t unit_shared_bytes,
                         const KernelMetadata& kernel, uint32_t threads,
                         uint32_t dynamic_shared_bytes);

}  // namespace gantry::amdgpu
