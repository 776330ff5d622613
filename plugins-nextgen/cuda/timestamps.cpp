#include "plugins-nextgen/cuda/timestamps.h"

#include <algorithm>

#include "plugins-nextgen/cuda/stream_stall.h"

namespace gantry::cuda {
namespace {

// Two adjacent events that lie further apart were parted by other work.
constexpr double kLongestRecordingNanoseconds = 5'000;

// The queue's context is current in these five.
Status provide(CUevent& event) {
  return event != nullptr ? Status() : CUDA_CALL(cuEventCreate, &event, CU_EVENT_DEFAULT);
}

Status prepare(gantry_queue& queue, uint32_t number, bool begins_kernel) {
  queue.timestamps.resize(std::max<size_t>(queue.timestamps.size(), number + 1));
  Timestamp& timestamp = queue.timestamps[number];
  timestamp.begins_kernel = begins_kernel;
  timestamp.is_set = false;
  GANTRY_TRY(begins_kernel ? provide(timestamp.previous) : Status());
  return provide(timestamp.event);
}

Status record(gantry_queue& queue, uint32_t number) {
  Timestamp& timestamp = queue.timestamps[number];
  if (timestamp.begins_kernel) {
    GANTRY_TRY(CUDA_CALL(cuEventRecord, timestamp.previous, queue.stream));
  }
  GANTRY_TRY(CUDA_CALL(cuEventRecord, timestamp.event, queue.stream));
  timestamp.is_set = true;
  return {};
}

Result<double> nanoseconds_between(CUevent earlier, CUevent later) {
  float milliseconds = 0;
  GANTRY_TRY(CUDA_CALL(cuEventElapsedTime, &milliseconds, earlier, later));
  return milliseconds * 1e6;
}

// How long after its event the timestamp lies.
Result<double> delay_of(const Timestamp& timestamp) {
  if (!timestamp.is_set) {
    return Status(GANTRY_ERROR_FAILED, "the timestamp could not be recorded");
  }
  if (!timestamp.begins_kernel) {
    return 0.0;
  }
  GANTRY_ASSIGN(const double recording, nanoseconds_between(timestamp.previous, timestamp.event));
  return std::min(recording, kLongestRecordingNanoseconds);
}

}  // namespace

Status timestamp(gantry_queue* queue, uint32_t number, uint32_t flags, gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  GANTRY_TRY(prepare(*queue, number, false));
  GANTRY_TRY(record(*queue, number));
  return queue_mark(queue, flags, ticket);
}

Status launch_timed(gantry_queue* queue, const gantry_launch* request, uint32_t begin, uint32_t end,
                    uint32_t flags, gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  GANTRY_TRY(prepare(*queue, begin, true));
  GANTRY_TRY(prepare(*queue, end, false));
  // Otherwise the launch would grow the stack itself, for which it waits for the whole device.
  if (const uint32_t bytes = request->kernel->private_bytes; bytes > 0) {
    GANTRY_TRY(device_limit(queue->device, GANTRY_LIMIT_STACK_BYTES, bytes));
  }
  // An event is recorded by the engine that the stream last used, and changing engines takes
  // microseconds. A small fill brings the stream back to the one that runs kernels.
  if (std::exchange(queue->may_be_on_copy_engine, false) || queue->is_exclusive) {
    GANTRY_TRY(
        CUDA_CALL(cuMemsetD8Async, as_device_pointer(queue->spare_word), 0, 1, queue->stream));
  }
  {
    const StreamStall stall(*queue);
    GANTRY_TRY(record(*queue, begin));
    GANTRY_TRY(launch(queue, request, 0, ticket));
    // The kernel is on its way, so a failure is left for `time_between` to report.
    std::ignore = record(*queue, end);
  }
  return queue_mark(queue, flags, ticket);
}

Status time_between(gantry_queue* queue, uint32_t first, uint32_t second, uint64_t* nanoseconds) {
  const ContextScope scope(*queue->device);
  GANTRY_TRY(scope.status());
  const Timestamp& earlier = queue->timestamps.at(first);
  const Timestamp& later = queue->timestamps.at(second);
  // The host learnt of the ticket without asking the driver, which may not have noticed yet.
  GANTRY_TRY(CUDA_CALL(cuEventSynchronize, later.event));
  GANTRY_ASSIGN(const double earlier_delay, delay_of(earlier));
  GANTRY_ASSIGN(const double later_delay, delay_of(later));
  GANTRY_ASSIGN(const double between, nanoseconds_between(earlier.event, later.event));
  *nanoseconds = static_cast<uint64_t>(std::max(between + later_delay - earlier_delay, 0.0));
  return {};
}

}  // namespace gantry::cuda
