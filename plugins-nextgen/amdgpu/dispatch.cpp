#include "plugins-nextgen/amdgpu/dispatch.h"

#include <bit>

#include "plugins-nextgen/amdgpu/argument_ring.h"
#include "support/plugin/kernel_arguments.h"

namespace gantry::amdgpu {
namespace {

static_assert(std::endian::native == std::endian::little, "hidden values are cut to size");

uint16_t dimensions(const gantry_launch& launch) {
  auto uses = [&](int axis) { return launch.blocks[axis] > 1 || launch.threads[axis] > 1; };
  if (uses(2)) {
    return 3;
  }
  return uses(1) ? 2 : 1;
}

Status check_shape(const gantry_launch& launch, const gantry_device_info& info) {
  const KernelMetadata& kernel = launch.kernel->metadata;
  const uint64_t most_threads = std::min(kernel.max_threads, info.max_threads_per_block);
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    // A packet counts the grid in threads.
    const uint64_t extent = uint64_t{launch.blocks[axis]} * launch.threads[axis];
    if (extent == 0 || extent > info.max_grid_threads ||
        launch.blocks[axis] > info.max_blocks[axis]) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "a grid cannot have {} blocks of {} threads along one axis", launch.blocks[axis],
                   launch.threads[axis]);
    }
    threads *= launch.threads[axis];
    if (threads > most_threads) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "the kernel allows {} threads in a block, not {}",
                   most_threads, threads);
    }
  }
  if (uint64_t{kernel.shared_bytes} + launch.dynamic_shared_bytes > info.max_shared_bytes) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "the kernel needs {} bytes of static and {} of dynamic shared memory, but a block "
                 "has {}",
                 kernel.shared_bytes, launch.dynamic_shared_bytes, info.max_shared_bytes);
  }
  return {};
}

Status check_arguments(const gantry_launch& launch) {
  const KernelMetadata& kernel = launch.kernel->metadata;
  if (packed_bytes(launch, kernel.arguments) == 0) {
    GANTRY_TRY(is_target_region(kernel.name) ? check_argument_count(launch, kernel.arguments.size())
                                             : check_each_argument(launch, kernel.arguments));
  }
  if (kernel.argument_bytes > ArgumentRing::kMostBytes ||
      kernel.argument_alignment > ArgumentRing::kMostAlignment) {
    return error(GANTRY_ERROR_UNSUPPORTED,
                 "the kernel's arguments take {} bytes aligned to {}; the limits are {} and {}",
                 kernel.argument_bytes, kernel.argument_alignment, ArgumentRing::kMostBytes,
                 ArgumentRing::kMostAlignment);
  }
  return {};
}

}  // namespace

Status check_launch(const gantry_launch& launch, const gantry_device_info& info) {
  GANTRY_TRY(check_shape(launch, info));
  return check_arguments(launch);
}

void write_arguments(const gantry_launch& launch, const hsa_queue_t* queue, std::byte* block) {
  const KernelMetadata& kernel = launch.kernel->metadata;
  std::memset(block, 0, kernel.argument_bytes);
  const uint32_t packed = packed_bytes(launch, kernel.arguments);
  for (uint32_t index = 0; index < launch.argument_count; ++index) {
    const ArgumentSlot slot = packed != 0 ? ArgumentSlot{0, packed} : kernel.arguments[index];
    std::memcpy(block + slot.offset, launch.argument_values[index],
                std::min(slot.bytes, launch.argument_sizes[index]));
  }
  // In the order of HiddenValue.
  const uint64_t values[] = {
      launch.blocks[0],  launch.blocks[1],  launch.blocks[2],   launch.threads[0],
      launch.threads[1], launch.threads[2], dimensions(launch), launch.dynamic_shared_bytes,
      as_address(queue)};
  for (auto [value, slot] : kernel.hidden_arguments) {
    std::memcpy(block + slot.offset, &values[static_cast<size_t>(value)], slot.bytes);
  }
}

Packet dispatch_packet(const gantry_launch& launch, void* argument_block) {
  const Kernel& kernel = *launch.kernel;
  Packet packet{};
  hsa_kernel_dispatch_packet_t& dispatch = packet.dispatch;
  dispatch.setup = dimensions(launch) << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  dispatch.workgroup_size_x = launch.threads[0];
  dispatch.workgroup_size_y = launch.threads[1];
  dispatch.workgroup_size_z = launch.threads[2];
  dispatch.grid_size_x = launch.blocks[0] * launch.threads[0];
  dispatch.grid_size_y = launch.blocks[1] * launch.threads[1];
  dispatch.grid_size_z = launch.blocks[2] * launch.threads[2];
  dispatch.private_segment_size = kernel.private_bytes;
  dispatch.group_segment_size = kernel.metadata.shared_bytes + launch.dynamic_shared_bytes;
  dispatch.kernel_object = kernel.descriptor;
  dispatch.kernarg_address = argument_block;
  return packet;
}

}  // namespace gantry::amdgpu
