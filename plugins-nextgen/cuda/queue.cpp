#include "plugins-nextgen/cuda/queue.h"

#include <algorithm>
#include <atomic>

#include "plugins-nextgen/cuda/memory.h"
#include "support/bytes.h"

namespace gantry::cuda {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kQueryInterval = std::chrono::milliseconds(1);
constexpr size_t kLongCopyBytes = kMiB;
constexpr size_t kWordsInCacheLine = 16;

// The queue's context is current in these three.
void write_progress(gantry_queue& queue) {
  // A failure is not the work's: the driver is polled instead, and reports any fault.
  queue.writes_progress =
      queue.writes_progress &&
      driver.cuStreamWriteValue64(queue.stream, as_device_pointer(queue.progress), queue.submitted,
                                  CU_STREAM_WRITE_VALUE_DEFAULT) == CUDA_SUCCESS;
}

// Gives a ticket to what was just submitted.
Status issue_ticket(gantry_queue& queue, uint32_t flags, gantry_ticket* ticket) {
  *ticket = ++queue.submitted;
  if ((flags & GANTRY_WORK_HOST_WAITS) != 0) {
    write_progress(queue);
  }
  return {};
}

Status issue_copy_ticket(gantry_queue& queue, const gantry_copy& copy, uint32_t flags,
                         gantry_ticket* ticket) {
  queue.may_be_on_copy_engine = true;
  const bool is_awaited = (flags & GANTRY_WORK_HOST_WAITS) != 0;
  const bool marked = is_awaited && copy.bytes >= kLongCopyBytes &&
                      copy.direction != GANTRY_DEVICE_TO_DEVICE &&
                      queue.copy_marks.record(queue.stream, queue.submitted + 1);
  // An exclusive stream cannot put off the mark, since the application may add its own work first.
  queue.owes_mark =
      is_awaited && !marked && copy.direction == GANTRY_HOST_TO_DEVICE && !queue.is_exclusive;
  return issue_ticket(queue, marked || queue.owes_mark ? 0 : flags, ticket);
}

Status ask_driver(gantry_queue& queue) {
  const ContextScope scope(*queue.device);
  GANTRY_TRY(scope.status());
  CUresult result = driver.cuStreamQuery(queue.stream);
  if (result == CUDA_ERROR_NOT_READY) {
    return {};
  }
  if (queue.output > queue.completed) {
    // The stream is idle, so this only makes the driver write what its kernels printed, even if one
    // of them has faulted.
    driver.cuStreamSynchronize(queue.stream);
  }
  queue.fault = result;
  GANTRY_TRY(check(result, "cuStreamQuery"));
  queue.completed = queue.submitted;
  return {};
}

Result<void*> take_progress_word(gantry_device& device) {
  if (std::scoped_lock lock(device.mutex); !device.spare_progress.empty()) {
    void* spare = device.spare_progress.back();
    device.spare_progress.pop_back();
    return spare;
  }
  // A whole page, or the driver would put the next pinned slab off its alignment.
  void* word = nullptr;
  GANTRY_TRY(mem_alloc(&device, GANTRY_MEMORY_COHERENT, GANTRY_MAX_ALIGNMENT,
                       alignof(gantry_ticket), &word));
  return word;
}

Status start_progress(gantry_queue& queue) {
  GANTRY_ASSIGN(void* progress, take_progress_word(*queue.device));
  queue.progress = new (progress) gantry_ticket(0);
  queue.release_count = queue.progress + kWordsInCacheLine;
  queue.spare_word = queue.release_count + kWordsInCacheLine;
  return {};
}

// The queue's context is current.
void destroy_handles(gantry_queue& queue) {
  if (!queue.is_adopted) {
    driver.cuStreamDestroy(queue.stream);
  }
  queue.copy_marks.destroy_events();
  for (const Timestamp& timestamp : queue.timestamps) {
    for (CUevent event : {timestamp.event, timestamp.previous}) {
      if (event != nullptr) {
        driver.cuEventDestroy(event);
      }
    }
  }
}

Status finish_queue(const gantry_queue& begun, gantry_queue** queue) {
  auto* created = new gantry_queue(begun);
  Status status = start_progress(*created);
  if (status.ok()) {
    *queue = created;
  } else {
    queue_destroy(created);
  }
  return status;
}

}  // namespace

// Writing the ticket between an upload and a kernel delays the kernel by 2 to 3 microseconds, and
// recording an event by only 0.2. So an upload is marked once the next work is known.
Submission::Submission(gantry_queue& queue, bool is_launch) : scope_(*queue.device, is_launch) {
  if (scope_.is_alive() && std::exchange(queue.owes_mark, false) &&
      !(is_launch && queue.copy_marks.record(queue.stream, queue.submitted))) {
    write_progress(queue);
  }
}

// Every stream is the application's to use, since the driver chooses hardware queues itself.
Status queue_create(gantry_device* device, uint32_t queue_flags, gantry_queue** queue) {
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  CUstream stream = nullptr;
  GANTRY_TRY(CUDA_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
  return finish_queue({.device = device,
                       .stream = stream,
                       .is_exclusive = (queue_flags & GANTRY_QUEUE_EXCLUSIVE) != 0},
                      queue);
}

Status queue_adopt(gantry_device* device, void* native, gantry_queue** queue) {
  auto* stream = static_cast<CUstream>(native);
  if (stream == CU_STREAM_PER_THREAD) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "the per-thread stream is another one on each thread"};
  }
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  CUcontext context = nullptr;
  GANTRY_TRY(CUDA_CALL(cuStreamGetCtx, stream, &context));
  if (context != device->context) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "the stream is of another context than the device's"};
  }
  return finish_queue(
      {.device = device, .stream = stream, .is_adopted = true, .is_exclusive = true}, queue);
}

void queue_destroy(gantry_queue* queue) {
  if (const ContextScope scope(*queue->device); scope.is_alive()) {
    destroy_handles(*queue);
  }
  if (queue->progress != nullptr) {
    std::scoped_lock lock(queue->device->mutex);
    queue->device->spare_progress.push_back(queue->progress);
  }
  delete queue;
}

Status queue_mark(gantry_queue* queue, uint32_t flags, gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  return issue_ticket(*queue, flags, ticket);
}

Status queue_poll(gantry_queue* queue, gantry_ticket* completed) {
  GANTRY_TRY(check(queue->fault, "cuStreamQuery"));
  if (queue->owes_mark) {
    GANTRY_TRY(Submission(*queue).status());
  }
  gantry_ticket reached = std::atomic_ref(*queue->progress).load(std::memory_order_acquire);
  if (!queue->copy_marks.empty()) {
    const ContextScope scope(*queue->device);
    GANTRY_TRY(scope.status());
    reached = queue->copy_marks.poll(std::max(reached, queue->completed));
  }
  // A kernel that prints is not over until its text is out, which takes an idle stream.
  const bool output_due = queue->output > queue->completed && reached >= queue->output;
  if (!output_due && reached > queue->completed) {
    queue->completed = reached;
    queue->next_query = {};
  } else if (queue->completed < queue->submitted) {
    Clock::time_point now = Clock::now();
    if (queue->next_query == Clock::time_point()) {
      queue->next_query = now + kQueryInterval;
    }
    if (output_due || !queue->writes_progress || now >= queue->next_query) {
      queue->next_query = {};
      GANTRY_TRY(ask_driver(*queue));
    }
  }
  *completed = queue->completed;
  return {};
}

Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket) {
  GANTRY_TRY(check_arguments(*launch));
  const Submission submission(*queue, true);
  GANTRY_TRY(submission.status());
  const bool packed = launch->argument_count == 1;
  size_t packed_bytes = packed ? launch->argument_sizes[0] : 0;
  void* buffer[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed ? launch->argument_values[0] : nullptr,
                    CU_LAUNCH_PARAM_BUFFER_SIZE, &packed_bytes, CU_LAUNCH_PARAM_END};
  GANTRY_TRY(CUDA_CALL(cuLaunchKernel, launch->kernel->function, launch->blocks[0],
                       launch->blocks[1], launch->blocks[2], launch->threads[0], launch->threads[1],
                       launch->threads[2], launch->dynamic_shared_bytes, queue->stream,
                       packed ? nullptr : const_cast<void**>(launch->argument_values),
                       packed ? buffer : nullptr));
  if (launch->kernel->module->writes_output) {
    queue->output = queue->submitted + 1;
  }
  return issue_ticket(*queue, flags, ticket);
}

Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  const CUdeviceptr to = as_device_pointer(copy->to);
  const CUdeviceptr from = as_device_pointer(copy->from);
  if (copy->direction == GANTRY_HOST_TO_DEVICE) {
    GANTRY_TRY(CUDA_CALL(cuMemcpyHtoDAsync, to, copy->from, copy->bytes, queue->stream));
  } else if (copy->direction == GANTRY_DEVICE_TO_HOST) {
    GANTRY_TRY(CUDA_CALL(cuMemcpyDtoHAsync, copy->to, from, copy->bytes, queue->stream));
  } else if (copy->source_device == nullptr) {
    GANTRY_TRY(CUDA_CALL(cuMemcpyDtoDAsync, to, from, copy->bytes, queue->stream));
  } else {
    GANTRY_TRY(check_source(*copy->source_device));
    GANTRY_TRY(CUDA_CALL(cuMemcpyPeerAsync, to, queue->device->context, from,
                         copy->source_device->context, copy->bytes, queue->stream));
  }
  return issue_copy_ticket(*queue, *copy, flags, ticket);
}

Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket) {
  const gantry_copy& row = copy->row;
  if (std::max(copy->to_pitch, copy->from_pitch) > INT32_MAX) {
    return {GANTRY_ERROR_UNSUPPORTED, "the pitch exceeds the driver's limit"};
  }
  auto type = [](bool on_host) { return on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE; };
  // Of each pair of addresses, the driver reads the one that the type selects.
  const CUDA_MEMCPY2D request = {
      .srcMemoryType = type(row.direction == GANTRY_HOST_TO_DEVICE),
      .srcHost = row.from,
      .srcDevice = as_device_pointer(row.from),
      .srcPitch = copy->from_pitch,
      .dstMemoryType = type(row.direction == GANTRY_DEVICE_TO_HOST),
      .dstHost = row.to,
      .dstDevice = as_device_pointer(row.to),
      .dstPitch = copy->to_pitch,
      .WidthInBytes = row.bytes,
      .Height = copy->rows,
  };
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  if (row.source_device != nullptr) {
    GANTRY_TRY(check_source(*row.source_device));
  }
  Status status = CUDA_CALL(cuMemcpy2DAsync, &request, queue->stream);
  // The driver may refuse any pitch that did not come from cuMemAllocPitch.
  if (status.is(GANTRY_ERROR_INVALID_ARGUMENT)) {
    return {GANTRY_ERROR_UNSUPPORTED, status.message()};
  }
  GANTRY_TRY(std::move(status));
  queue->may_be_on_copy_engine = true;
  return issue_ticket(*queue, flags, ticket);
}

Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  GANTRY_TRY(CUDA_CALL(cuMemsetD8Async, as_device_pointer(address), value, bytes, queue->stream));
  queue->may_be_on_copy_engine = true;
  return issue_ticket(*queue, flags, ticket);
}

Status prefetch(gantry_queue* queue, const void* address, size_t bytes, bool to_host,
                uint32_t flags, gantry_ticket* ticket) {
  const CUdevice device = queue->device->handle;
  int can_prefetch = 0;
  driver.cuDeviceGetAttribute(&can_prefetch, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, device);
  if (driver.cuMemPrefetchAsync_v2 == nullptr || can_prefetch == 0) {
    return {GANTRY_ERROR_UNSUPPORTED, "the driver cannot prefetch"};
  }
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  const CUmemLocation place = {to_host ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
                               device};
  GANTRY_TRY(
      CUDA_CALL(cuMemPrefetchAsync_v2, as_device_pointer(address), bytes, place, 0, queue->stream));
  queue->may_be_on_copy_engine = true;
  return issue_ticket(*queue, flags, ticket);
}

}  // namespace gantry::cuda
