// The words for a program whose images do not fit the machine's devices, and the cure.
//
// Any thread may call anything here. It may start plugins, so the caller holds no lock.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "libomptarget/images/program.h"
#include "plugins-nextgen/common/devices/platform.h"

namespace gantry {

using Programs = std::span<const std::shared_ptr<const Program>>;

// Why `programs`, which hold a region, have no image for the device at hand.
std::string explain_mismatch(Platform& platform, Programs programs);

// Warns of the GPUs that none of `programs` has an image for. Finding them starts the other
// vendors' libraries, which costs time and bars them from a forked child. So it is for the first
// construct that has a device, and not for a program that merely loads.
void warn_of_idle_gpus(Platform& platform, Programs programs);

}  // namespace gantry
