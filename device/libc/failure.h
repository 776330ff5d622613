// Ends the kernel with a message that the host shows.
#pragma once

#include "device/base/base.h"

namespace gantry::device {

[[noreturn]] void fail(const char* message);

}  // namespace gantry::device
