#include "plugins-nextgen/opencl/event.h"

#include "support/semaphore.h"

namespace gantry::opencl {

struct Event::Ending {
  Semaphore has_come;  // whoever takes it gives it back
  std::chrono::steady_clock::time_point time;
};

Result<bool> Event::poll() const {
  cl_int status = CL_QUEUED;
  GANTRY_TRY(CL_CALL(clGetEventInfo, get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                     &status, nullptr));
  if (status < 0) {
    return Status(GANTRY_ERROR_DEVICE_LOST, describe_failure(status, "a command failed").message());
  }
  return status == CL_COMPLETE;
}

void Event::on_end(cl_event /*event*/, cl_int /*status*/, void* ending) {
  const std::unique_ptr<std::shared_ptr<Ending>> held(
      static_cast<std::shared_ptr<Ending>*>(ending));
  (*held)->time = std::chrono::steady_clock::now();
  (*held)->has_come.release();
}

Status Event::watch() {
  std::scoped_lock lock(mutex_);
  if (ending_ != nullptr) {
    return {};
  }
  auto ending = std::make_shared<Ending>();
  auto for_callback = std::make_unique<std::shared_ptr<Ending>>(ending);
  GANTRY_TRY(CL_CALL(clSetEventCallback, get(), CL_COMPLETE, on_end, for_callback.get()));
  std::ignore = for_callback.release();
  ending_ = std::move(ending);
  return {};
}

Status Event::sleep(std::chrono::nanoseconds timeout) {
  GANTRY_TRY(watch());
  if (ending_->has_come.try_acquire_for(timeout)) {
    ending_->has_come.release();
  }
  return {};
}

Result<uint64_t> Event::device_time(cl_profiling_info stage) const {
  cl_ulong nanoseconds = 0;
  GANTRY_TRY(
      CL_CALL(clGetEventProfilingInfo, get(), stage, sizeof nanoseconds, &nanoseconds, nullptr));
  return uint64_t{nanoseconds};
}

Result<uint64_t> Event::host_time() {
  GANTRY_TRY(watch());
  ending_->has_come.acquire();
  ending_->has_come.release();
  return static_cast<uint64_t>(std::chrono::nanoseconds(ending_->time.time_since_epoch()).count());
}

Status event_import(gantry_device* device, void* native, gantry_event** event) {
  auto* handle = static_cast<cl_event>(native);
  if (ask<cl_context>(cl.clGetEventInfo, handle, CL_EVENT_CONTEXT) != device->native_context()) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "it is not an event of the device's context"};
  }
  // Until it is flushed, a command need never start. After that its queue may be gone.
  auto* queue = ask<cl_command_queue>(cl.clGetEventInfo, handle, CL_EVENT_COMMAND_QUEUE);
  if (queue != nullptr &&
      ask<cl_int>(cl.clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_QUEUED) {
    GANTRY_TRY(CL_CALL(clFlush, queue));
  }
  GANTRY_TRY(CL_CALL(clRetainEvent, handle));
  *event = new gantry_event{std::make_shared<Event>(Owned<cl_event>(handle))};
  return {};
}

Status event_poll(gantry_event* event, bool* is_complete) {
  GANTRY_ASSIGN(*is_complete, event->shared->poll());
  return {};
}

Status event_create(gantry_device* device, gantry_event** event) {
  GANTRY_ASSIGN(Owned<cl_event> handle, CL_CREATE(clCreateUserEvent, device->native_context()));
  *event = new gantry_event{std::make_shared<Event>(std::move(handle))};
  return {};
}

Status event_signal(gantry_event* event) {
  return CL_CALL(clSetUserEventStatus, event->shared->get(), CL_COMPLETE);
}

// The host's clock serves if either event is of a queue that has no profiling.
Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds) {
  Result<uint64_t> from = first->shared->device_time(CL_PROFILING_COMMAND_END);
  Result<uint64_t> to = second->shared->device_time(CL_PROFILING_COMMAND_END);
  if (!from.ok() || !to.ok()) {
    from = first->shared->host_time();
    to = second->shared->host_time();
  }
  GANTRY_TRY(from.take_status());
  GANTRY_TRY(to.take_status());
  *nanoseconds = static_cast<int64_t>(*to - *from);
  return {};
}

}  // namespace gantry::opencl
