// Finds the `declare target` variables of the programs that a device can run, and gives their
// handles. Asking again gives the same one. Any thread may ask.
#pragma once

#include "libomptarget/devices/target_device.h"

namespace gantry {

Result<uint64_t> find_program_symbol(TargetDevice& target, uintptr_t host);
Result<uint64_t> find_program_symbol(TargetDevice& target, std::string_view name);

}  // namespace gantry
