#include "plugins-nextgen/amdgpu/dispatch.h"

#include <bit>

#include "plugins-nextgen/amdgpu/argument_ring.h"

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

// Zero unless the launch's one argument is a C struct of all the kernel's several parameters, which
// the block lays out in the same way.
uint32_t packed_bytes(const gantry_launch& launch) {
  const std::vector<ArgumentSlot>& slots = launch.kernel->metadata.arguments;
  if (launch.argument_count != 1 || slots.size() < 2) {
    return 0;
  }
  const uint32_t bytes = slots.back().offset + slots.back().bytes;
  return launch.argument_sizes[0] >= bytes ? bytes : 0;
}

Status check_shape(const gantry_launch& launch, const gantry_device_info& info) {
  const KernelMetadata& kernel = launch.kernel->metadata;
  const uint64_t most_threads = std::min(kernel.max_threads, info.max_threads_per_block);
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    // A packet counts the grid in threads.
    const uint64_t extent = uint64_t{launch.blocks[axis]} * launch.threads[axis];
    if (extent == 0 || extent > info.max_blocks[axis]) {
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
  if (launch.argument_count != kernel.arguments.size() && packed_bytes(launch) == 0) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the kernel takes {} arguments, but was given {}",
                 kernel.arguments.size(), launch.argument_count);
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
  const uint32_t packed = packed_bytes(launch);
  for (uint32_t index = 0; index < launch.argument_count; ++index) {
    const ArgumentSlot slot = packed != 0 ? ArgumentSlot{0, packed} : kernel.arguments[index];
    // OpenMP passes every argument in 8 bytes, even where the kernel declares fewer.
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
