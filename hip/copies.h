// HIP's copies. Any thread may call it.
#pragma once

#include "hip/call.h"

namespace gantry::hip {

// `wait` is 0 for an asynchronous call, and otherwise kSynchronous.
constexpr uint32_t kSynchronous = GANTRY_TRANSFER_HOST_WAITS;
hipError_t copy(void* to, const void* from, const gantry_rows& rows, hipMemcpyKind kind,
                hipStream_t stream, uint32_t wait);

}  // namespace gantry::hip
