#include "runtime/objects/external_stream.h"

namespace gantry {

// A failure loses the device, which every later call reports.
void ExternalStream::drain() {
  std::ignore = queue_->drain();
}

Result<void*> ExternalStream::native_handle() {
  return device_.handle().native_handle(GANTRY_NATIVE_QUEUE, queue_->get());
}

Result<std::shared_ptr<Event>> ExternalStream::record(bool is_timed) {
  std::shared_ptr<Event> event;
  auto record_on = [&](Queue& /*queue*/) -> Status {
    GANTRY_ASSIGN(event, QueueEvent::record(device_.handle(), queue_, is_timed));
    return {};
  };
  GANTRY_TRY(submit(record_on));
  return event;
}

Status ExternalStream::await(const std::shared_ptr<Event>& event) {
  GANTRY_TRY(device_.handle().health());
  GANTRY_ASSIGN(gantry_event * handle, event->handle());
  return submit([&](Queue& queue) -> Status {
    GANTRY_TRY(queue.await(handle, GANTRY_WORK_HOST_WAITS));
    event->note_waiter(std::make_shared<QueueEvent>(device_.handle(), queue_));
    return {};
  });
}

Status ExternalStream::mark() {
  return submit([](Queue& queue) { return queue.mark(); });
}

}  // namespace gantry
