// The waits that a program asks for by name. Any thread may call this, while it holds no lock.
#pragma once

#include "plugins-nextgen/common/table/device_handle.h"
#include "support/spin.h"

namespace gantry {

// Returns once `is_over(timeout)`, which waits for something on that device. Inside a callback of
// the vendor's it may be holding that very thing up, so there it warns, and in the end gives up.
Status wait_on(const DeviceHandle& device, const std::function<Result<bool>(Duration)>& is_over);

}  // namespace gantry
