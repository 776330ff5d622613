#include "device/base/base.h"

// Weak, or the optimiser would take this initial value for the final one.
[[gnu::weak, gnu::used, gnu::visibility("protected")]]
GANTRY_CONSTANT gantry::device::Environment __gantry_device_environment = {
    gantry::device::kInterfaceVersion};

namespace gantry::device {

uint32_t flat_thread_in_block() {
  return (thread_in_block(2) * block_threads(1) + thread_in_block(1)) * block_threads(0) +
         thread_in_block(0);
}

uint32_t flat_block_in_grid() {
  return (block_in_grid(2) * grid_blocks(1) + block_in_grid(1)) * grid_blocks(0) + block_in_grid(0);
}

}  // namespace gantry::device
