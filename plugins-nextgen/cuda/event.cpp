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

}  // namespace gantry::cuda
