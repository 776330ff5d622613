// Makes the argument block and the packet of a launch. These keep no state and do not call ROCr.
#pragma once

#include "plugins-nextgen/amdgpu/module.h"

namespace gantry::amdgpu {

// Refuses what would otherwise suspend the hardware queue, and the device with it.
Status check_launch(const gantry_launch& launch, const gantry_device_info& info);

// Writes exactly the kernel's `argument_bytes`, for a launch that `check_launch` has accepted.
void write_arguments(const gantry_launch& launch, const hsa_queue_t* queue, std::byte* block);

// All but the header and the completion signal.
Packet dispatch_packet(const gantry_launch& launch, void* argument_block);

}  // namespace gantry::amdgpu
