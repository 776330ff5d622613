#include "plugins-nextgen/cuda/event.h"

namespace gantry::cuda {
namespace {

// The device's context is current.
Result<gantry_event*> record_on(gantry_device& device, CUstream stream) {
  CUevent handle = nullptr;
  GANTRY_TRY(CUDA_CALL(cuEventCreate, &handle, CU_EVENT_DISABLE_TIMING));
  if (Status recorded = CUDA_CALL(cuEventRecord, handle, stream); !recorded.ok()) {
    driver.cuEventDestroy(handle);
    return recorded;
  }
  return new gantry_event{&device, handle};
}

}  // namespace

Status event_record(gantry_queue* queue, gantry_event** event, uint32_t flags,
                    gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  GANTRY_ASSIGN(*event, record_on(*queue->device, queue->stream));
  return queue_mark(queue, flags, ticket);
}

Status event_import(gantry_device* device, void* native, gantry_event** event) {
  *event = new gantry_event{device, static_cast<CUevent>(native), true};
  return {};
}

void event_destroy(gantry_event* event) {
  if (!event->is_imported) {
    if (const ContextScope scope(*event->device); scope.is_alive()) {
      driver.cuEventDestroy(event->handle);
    }
  }
  delete event;
}

Status event_poll(gantry_event* event, bool* is_complete) {
  const ContextScope scope(*event->device);
  GANTRY_TRY(scope.status());
  const CUresult result = driver.cuEventQuery(event->handle);
  *is_complete = result == CUDA_SUCCESS;
  return result == CUDA_ERROR_NOT_READY ? Status() : check(result, "cuEventQuery");
}

Status queue_await(gantry_queue* queue, gantry_event* event, uint32_t flags,
                   gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  GANTRY_TRY(CUDA_CALL(cuStreamWaitEvent, queue->stream, event->handle, 0));
  return queue_mark(queue, flags, ticket);
}

Status timestamp(gantry_queue* queue, uint32_t number, uint32_t flags, gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  queue->timestamps.resize(std::max<size_t>(queue->timestamps.size(), number + 1));
  CUevent& event = queue->timestamps[number];
  if (event == nullptr) {
    GANTRY_TRY(CUDA_CALL(cuEventCreate, &event, CU_EVENT_DEFAULT));
  }
  GANTRY_TRY(CUDA_CALL(cuEventRecord, event, queue->stream));
  return queue_mark(queue, flags, ticket);
}

Status time_between(gantry_queue* queue, uint32_t first, uint32_t second, uint64_t* nanoseconds) {
  const ContextScope scope(*queue->device);
  GANTRY_TRY(scope.status());
  const auto& events = queue->timestamps;
  // The host learnt of the ticket without asking the driver, which may not have noticed yet.
  GANTRY_TRY(CUDA_CALL(cuEventSynchronize, events.at(second)));
  float milliseconds = 0;
  GANTRY_TRY(CUDA_CALL(cuEventElapsedTime, &milliseconds, events.at(first), events.at(second)));
  *nanoseconds = static_cast<uint64_t>(std::max(milliseconds, 0.0F) * 1e6);
  return {};
}

}  // namespace gantry::cuda
