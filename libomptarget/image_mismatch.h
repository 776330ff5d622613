// The words for a program whose images do not fit the machine's devices, and the cure.
//
// Any thread may call anything here. It may start plugins, so the caller holds no lock.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "libomptarget/program.h"
#include "plugins-nextgen/common/platform.h"

namespace gantry {

// Lists the devices, with or without a number, and the plugins that failed.
std::string describe_machine(Platform& platform, bool needs_host_memory);

// Why `programs`, which hold a region, have no image for the device at hand.
std::string explain_mismatch(Platform& platform,
                             std::span<const std::shared_ptr<const Program>> programs);

}  // namespace gantry
