#include "plugins-nextgen/level_zero/timestamps.h"

#include <algorithm>

#include "plugins-nextgen/level_zero/work.h"

namespace gantry::level_zero {
namespace {

// A counter may be narrow enough to wrap around within minutes.
uint64_t mask_of(uint32_t valid_bits) {
  return UINT64_MAX >> (64 - std::clamp(valid_bits, 32U, 64U));
}

double to_nanoseconds(const Gpu& gpu, uint64_t ticks) {
  return (ticks & mask_of(gpu.properties.timestampValidBits)) * 1e9 /
         std::max<uint64_t>(gpu.timer_hz, 1);
}

Status write_timestamp(Queue& queue, const Command& command, uint64_t* word,
                       gantry_ticket* ticket) {
  return queue.submit(command, ticket, [&](const Placement& at) {
    return ZE_CALL(zeCommandListAppendWriteGlobalTimestamp, at.list, word, at.signal, at.wait_count,
                   at.waits);
  });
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
  return write_timestamp(*queue, {.work_flags = flags}, timestamps + number, ticket);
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
  *nanoseconds = static_cast<uint64_t>(to_nanoseconds(queue->device().gpu, later - earlier));
  return {};
}

Status event_record_timed(gantry_queue* queue, gantry_event** event, uint32_t /*flags*/,
                          gantry_ticket* ticket) {
  GANTRY_ASSIGN(const EventReference written, queue->timing_event());
  GANTRY_ASSIGN(uint64_t* word, written.word());
  GANTRY_TRY(write_timestamp(*queue, {.work_flags = GANTRY_WORK_HOST_WAITS, .own_event = &written},
                             word, ticket));
  GANTRY_ASSIGN(const EventReference recorded, queue->record(ticket));
  *event = new gantry_event{recorded.get(), recorded, written, &queue->device()};
  return {};
}

// The counter wraps around, so the shorter way from one reading to the other is taken.
Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds) {
  GANTRY_ASSIGN(const uint64_t* from, first->timestamp.word());
  GANTRY_ASSIGN(const uint64_t* to, second->timestamp.word());
  const double forwards = to_nanoseconds(first->device->gpu, *to - *from);
  const double backwards = to_nanoseconds(first->device->gpu, *from - *to);
  *nanoseconds = static_cast<int64_t>(forwards <= backwards ? forwards : -backwards);
  return {};
}

}  // namespace gantry::level_zero
