#include "plugins-nextgen/level_zero/timestamps.h"

#include <algorithm>

#include "plugins-nextgen/level_zero/work.h"

namespace gantry::level_zero {
namespace {

// A counter may be narrow enough to wrap around within minutes.
uint64_t mask_of(uint32_t valid_bits) {
  return UINT64_MAX >> (64 - std::clamp(valid_bits, 32U, 64U));
}

Result<uint64_t> read_ticks(Queue& queue, uint32_t number) {
  GANTRY_ASSIGN(const uint64_t* timestamps, queue.timestamps());
  const auto found = queue.timed_kernels.find(number);
  if (found == queue.timed_kernels.end()) {
    return timestamps[number];
  }
  const TimedKernel& kernel = found->second;
  if (!kernel.end) {
    return Status(GANTRY_ERROR_FAILED, "the kernel's end has no timestamp");
  }
  ze_kernel_timestamp_result_t times{};
  GANTRY_TRY(ZE_CALL(zeEventQueryKernelTimestamp, kernel.event.get(), &times));
  const ze_device_properties_t& gpu = queue.device().gpu.properties;
  const uint64_t around =
      (timestamps[*kernel.end] - timestamps[number]) & mask_of(gpu.timestampValidBits);
  const uint64_t narrow = mask_of(gpu.kernelTimestampValidBits);
  const uint64_t length =
      std::min(around, (times.global.kernelEnd - times.global.kernelStart) & narrow);
  // Whole turns of the narrow counter are the kernel's too.
  return timestamps[number] + ((around - length) & narrow);
}

}  // namespace

Status timestamp(gantry_queue* queue, uint32_t number, uint32_t flags, gantry_ticket* ticket) {
  GANTRY_ASSIGN(uint64_t* timestamps, queue->timestamps());
  queue->timed_kernels.erase(number);
  return queue->submit({Engine::kCompute, flags}, ticket, [&](const Placement& at) {
    return ZE_CALL(zeCommandListAppendWriteGlobalTimestamp, at.list, timestamps + number, at.signal,
                   at.wait_count, at.waits);
  });
}

Status launch_timed(gantry_queue* queue, const gantry_launch* launch, uint32_t begin, uint32_t end,
                    uint32_t flags, gantry_ticket* ticket) {
  GANTRY_ASSIGN(const EventReference event, queue->timing_event());
  GANTRY_TRY(timestamp(queue, begin, 0, ticket));
  GANTRY_TRY(submit_kernel(*queue, *launch, {.work_flags = flags, .own_event = &event}, ticket));
  // The kernel is on its way, so from here on a failure is left for `time_between` to report.
  const bool has_end = timestamp(queue, end, flags, ticket).ok();
  queue->timed_kernels[begin] = {event, has_end ? std::optional(end) : std::nullopt};
  if (!has_end) {
    queue->timed_kernels[end] = {};
  }
  return {};
}

Status time_between(gantry_queue* queue, uint32_t first, uint32_t second, uint64_t* nanoseconds) {
  GANTRY_ASSIGN(const uint64_t earlier, read_ticks(*queue, first));
  GANTRY_ASSIGN(const uint64_t later, read_ticks(*queue, second));
  const Gpu& gpu = queue->device().gpu;
  const uint64_t ticks = (later - earlier) & mask_of(gpu.properties.timestampValidBits);
  *nanoseconds = static_cast<uint64_t>(ticks * 1e9 / std::max<uint64_t>(gpu.timer_hz, 1));
  return {};
}

}  // namespace gantry::level_zero
