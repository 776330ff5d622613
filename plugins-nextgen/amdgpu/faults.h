// Page faults and resets, which ROCr reports for a whole GPU and not for a queue. Any thread may
// call anything here.
#pragma once

#include "support/status.h"

namespace gantry::amdgpu {

class Device;

// Has ROCr report them to the watched devices, where it would abort the process.
Status watch_for_faults();
void watch(Device& device);
void stop_watching(Device& device);

// After one, ROCr reports no other, so every device is lost. Nor may any queue be destroyed, or
// ROCr shut down: it would wait for ever for the handler of the queue that faulted.
bool has_had_page_fault();

}  // namespace gantry::amdgpu
