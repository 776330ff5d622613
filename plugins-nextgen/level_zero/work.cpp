#include "plugins-nextgen/level_zero/work.h"

#include <algorithm>
#include <numeric>

#include "plugins-nextgen/level_zero/module.h"
#include "support/bytes.h"
#include "support/plugin/kernel_arguments.h"

namespace gantry::level_zero {
namespace {

bool takes_shared_memory(const gantry_launch& launch) {
  const gantry_kernel& kernel = *launch.kernel;
  return kernel.takes_shared_memory.value_or(kernel.parameter_count == launch.argument_count + 1);
}

Status validate(const Gpu& gpu, const gantry_launch& launch) {
  const gantry_kernel& kernel = *launch.kernel;
  GANTRY_TRY(
      check_argument_count(launch, kernel.parameter_count - (takes_shared_memory(launch) ? 1 : 0)));
  return spirv::check_shared_memory(launch, kernel.name, kernel.attributes,
                                    gpu.compute.maxSharedLocalMemory);
}

// The caller holds the kernel's lock.
Status set_arguments(const gantry_launch& launch) {
  gantry_kernel& kernel = *launch.kernel;
  if (!std::ranges::equal(kernel.group_size, launch.threads)) {
    kernel.group_size = {};
    GANTRY_TRY(ZE_CALL(zeKernelSetGroupSize, kernel.handle, launch.threads[0], launch.threads[1],
                       launch.threads[2]));
    std::ranges::copy(launch.threads, kernel.group_size.begin());
  }
  // Every one is set every time, because an address may have been freed and allocated again.
  for (uint32_t index = 0; index < launch.argument_count; ++index) {
    const Bytes value = as_bytes(launch.argument_values[index], launch.argument_sizes[index]);
    // Older drivers take a null pointer only as a missing value, which any type reads as zero.
    const bool is_null = value.size() == sizeof(uintptr_t) && read_at<uintptr_t>(value, 0) == 0;
    GANTRY_TRY(ZE_CALL(zeKernelSetArgumentValue, kernel.handle, index, value.size(),
                       is_null ? nullptr : value.data()));
  }
  if (!takes_shared_memory(launch)) {
    return {};
  }
  return ZE_CALL(zeKernelSetArgumentValue, kernel.handle, launch.argument_count,
                 std::max(launch.dynamic_shared_bytes, 1U), nullptr);
}

// A copy engine crosses the bus while other queues' kernels run, but changing engines takes time.
// Within one memory, as all of an integrated GPU's is, the compute engine is the faster.
Engine engine_for(const Queue& queue, const gantry_copy& copy) {
  const bool crosses_bus =
      !queue.device().gpu.is_integrated() &&
      (copy.direction != GANTRY_DEVICE_TO_DEVICE || copy.source_device != nullptr);
  return crosses_bus && queue.has_copy_engine() && copy.bytes >= options().copy_engine_bytes
             ? Engine::kCopy
             : Engine::kCompute;
}

}  // namespace

Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket) {
  return submit_kernel(*queue, *launch, {.work_flags = flags}, ticket);
}

Status submit_kernel(Queue& queue, const gantry_launch& launch, Command command,
                     gantry_ticket* ticket) {
  GANTRY_TRY(validate(queue.device().gpu, launch));
  gantry_kernel& kernel = *launch.kernel;
  command.kernel = &kernel;
  const ze_group_count_t groups = {launch.blocks[0], launch.blocks[1], launch.blocks[2]};
  return queue.submit(command, ticket, [&](const Placement& at) {
    std::scoped_lock lock(kernel.mutex);
    GANTRY_TRY(set_arguments(launch));
    return ZE_CALL(zeCommandListAppendLaunchKernel, at.list, kernel.handle, &groups, at.signal,
                   at.wait_count, at.waits);
  });
}

Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket) {
  // The most that any of Intel's drivers copies on the calling thread, which is Battlemage's limit.
  constexpr size_t kSmallBytes = 64 * kKiB;
  // The direction is no guide, since the device's side of any copy may be host memory.
  const Command command = {.engine = engine_for(*queue, *copy),
                           .work_flags = flags,
                           .is_small_copy = copy->bytes <= kSmallBytes};
  return queue->submit(command, ticket, [&](const Placement& at) {
    return ZE_CALL(zeCommandListAppendMemoryCopy, at.list, copy->to, copy->from, copy->bytes,
                   at.signal, at.wait_count, at.waits);
  });
}

Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket) {
  if (std::max(copy->to_pitch, copy->from_pitch) > UINT32_MAX / copy->rows) {
    return {GANTRY_ERROR_UNSUPPORTED, "a region's offsets have 32 bits"};
  }
  const ze_copy_region_t region = {.width = static_cast<uint32_t>(copy->row.bytes),
                                   .height = static_cast<uint32_t>(copy->rows)};
  return queue->submit({Engine::kCompute, flags}, ticket, [&](const Placement& at) {
    return ZE_CALL(zeCommandListAppendMemoryCopyRegion, at.list, copy->row.to, &region,
                   copy->to_pitch, 0, copy->row.from, &region, copy->from_pitch, 0, at.signal,
                   at.wait_count, at.waits);
  });
}

Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket) {
  // The specification does not say when the pattern is read, so it is one that never goes away.
  static constexpr auto kEveryByte = [] {
    std::array<uint8_t, 256> values{};
    std::iota(values.begin(), values.end(), 0);
    return values;
  }();
  return queue->submit({Engine::kCompute, flags}, ticket, [&](const Placement& at) {
    return ZE_CALL(zeCommandListAppendMemoryFill, at.list, address, &kEveryByte[value], 1, bytes,
                   at.signal, at.wait_count, at.waits);
  });
}

}  // namespace gantry::level_zero
