// HIP's view of the device list, which has the same numbers as OpenMP's.
//
// Any thread may call anything here.
#pragma once

#include "hip/call.h"

namespace gantry::hip {

hipError_t describe_device(int device, hipDeviceProp_t& properties);
// Whether the program has let `device` use the memory of `peer`.
bool has_peer_access(int device, int peer);

}  // namespace gantry::hip
