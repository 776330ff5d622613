// What the runtime itself sends to the host. Any thread may call anything here.
#pragma once

#include "device/base/base.h"
#include "device/interface/host_calls.h"

namespace gantry::device {

// Writes a line to the host's standard error, and lets the kernel go on.
void warn(const char* message);
// It does not wait for the answer.
void send_call(const HostCall& call, const void* argument);

}  // namespace gantry::device
