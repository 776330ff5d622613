// Whether a construct that its device cannot run may run on the host. Any thread may call it.
#pragma once

#include "libomptarget/constructs/construct.h"
#include "libomptarget/devices/target_device.h"

namespace gantry {

// Returns if it may, having said so once, and otherwise stops the program with the cause. `target`
// is null if there is no device at all. `kernel_key` is null if the device can run nothing.
void fall_back_to_host(const ConstructCall& call, const void* kernel_key, TargetDevice* target);

}  // namespace gantry
