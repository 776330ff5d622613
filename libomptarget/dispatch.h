// Sees a construct through: chooses its device or the host, and then waits for it, or leaves it to
// libomp's task if it is nowait. A construct that fails stops the program. Any thread may call.
#pragma once

#include "libomptarget/runtime.h"

namespace gantry {

// Null means the host: by request, or for want of a device where OMP_TARGET_OFFLOAD allows that.
TargetDevice* choose_device(const abi::Ident* where, int64_t number);

// False if it is the host's to run.
bool dispatch(int64_t device_number, const ConstructCall& call);

}  // namespace gantry
