// What has to be done to a module so that a driver gets it right. Any thread may call anything
// here.
#pragma once

#include "plugins-nextgen/opencl/hardware.h"
#include "plugins-nextgen/opencl/rewriting.h"

namespace gantry::opencl {

Changes changes_for(const Hardware& device, const spirv::Outline& outline);

// Refuses a module that no change would make right.
Status check_variables(const Hardware& device, const spirv::Outline& outline);

// The most threads of the kernel whose locals the driver has room for.
uint32_t threads_that_fit(const Hardware& device, const spirv::Outline& outline, spirv::Id kernel);

// Refuses a kernel that would come to something that the changes have taken out.
Status check_whole(const spirv::Outline& outline, const Changes& changes, spirv::Id kernel);

}  // namespace gantry::opencl
