#include "plugins-nextgen/cuda/event.h"

namespace gantry::cuda {
namespace {

// The device's context is current.
Result<gantry_event*> record_on(gantry_device& device, CUstream stream, unsigned event_flags) {
  CUevent handle = nullptr;
  GANTRY_TRY(CUDA_CALL(cuEventCreate, &handle, event_flags));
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
  GANTRY_ASSIGN(*event, record_on(*queue->device, queue->stream, CU_EVENT_DISABLE_TIMING));
  return queue_mark(queue, flags, ticket);
}

// Writing the ticket would add microseconds to the time that is being measured.
Status event_record_timed(gantry_queue* queue, gantry_event** event, uint32_t flags,
                          gantry_ticket* ticket) {
  const Submission submission(*queue);
  GANTRY_TRY(submission.status());
  GANTRY_ASSIGN(*event, record_on(*queue->device, queue->stream, CU_EVENT_DEFAULT));
  const bool is_marked = queue->copy_marks.record(queue->stream, queue->submitted + 1);
  return queue_mark(queue, is_marked ? 0 : flags, ticket);
}

Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds) {
  const ContextScope scope(*first->device);
  GANTRY_TRY(scope.status());
  // The host may have learnt that they are complete before the driver has.
  GANTRY_TRY(CUDA_CALL(cuEventSynchronize, first->handle));
  GANTRY_TRY(CUDA_CALL(cuEventSynchronize, second->handle));
  float milliseconds = 0;
  GANTRY_TRY(CUDA_CALL(cuEventElapsedTime, &milliseconds, first->handle, second->handle));
  *nanoseconds = static_cast<int64_t>(milliseconds * 1e6);
  return {};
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

}  // namespace gantry::cuda
