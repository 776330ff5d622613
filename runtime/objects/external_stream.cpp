#include "runtime/objects/external_stream.h"

#include "runtime/process/waiting.h"

namespace gantry {

// A failure loses the device, which every later call reports.
void ExternalStream::drain() {
  std::ignore = queue_->drain();
}

Result<void*> ExternalStream::native_handle() {
  return device_.handle().native_handle(GANTRY_NATIVE_QUEUE, queue_->get());
}

Result<std::unique_lock<std::mutex>> ExternalStream::lock_after_events() {
  GANTRY_TRY(device_.handle().health());
  std::unique_lock lock(mutex_);
  while (!awaited_on_host_.empty()) {
    const std::shared_ptr<Event> event = awaited_on_host_.back();
    lock.unlock();
    GANTRY_TRY(wait_on(device_.handle(), [&](Duration timeout) { return event->wait(timeout); }));
    lock.lock();
    std::erase(awaited_on_host_, event);
  }
  return lock;
}

// Pageable memory is not staged here. Staging would read the host's bytes before the stream's
// earlier work had written them, and a stream that waits for an event would keep staging buffers
// from the work that signals it.
Status ExternalStream::copy(gantry_direction direction, void* to, const void* from, size_t bytes) {
  gantry_copy copy = {direction, to, from, bytes};
  const bool is_upload = direction == GANTRY_HOST_TO_DEVICE;
  if (direction != GANTRY_DEVICE_TO_DEVICE) {
    void* pinned = device_.pinned_ranges().device_address(is_upload ? from : to, bytes, true);
    if (pinned == nullptr) {
      GANTRY_ASSIGN(const gantry_ticket earlier, mark());
      GANTRY_TRY(reach(earlier));
      return is_upload ? device_.upload(to, from, bytes) : device_.download(to, from, bytes);
    }
    copy.from = is_upload ? pinned : from;
    copy.to = is_upload ? to : pinned;
  }
  return submit([&](Queue& queue) { return queue.copy(copy, 0); }).take_status();
}

Result<std::shared_ptr<Event>> ExternalStream::record() {
  GANTRY_TRY(device_.handle().health());
  std::scoped_lock lock(mutex_);
  return QueueEvent::record(device_.handle(), queue_, awaited_on_host_);
}

Status ExternalStream::await(const std::shared_ptr<Event>& event) {
  DeviceHandle& device = device_.handle();
  GANTRY_TRY(device.health());
  has_awaited_ = true;
  if (!device.has_events()) {
    std::scoped_lock lock(mutex_);
    awaited_on_host_.push_back(event);
    return {};
  }
  GANTRY_ASSIGN(gantry_event * handle, event->handle());
  std::scoped_lock lock(mutex_);
  GANTRY_TRY(queue_->await(handle, GANTRY_WORK_HOST_WAITS));
  event->note_waiter(std::make_shared<QueueEvent>(device, queue_));
  return {};
}

Result<gantry_ticket> ExternalStream::mark() {
  return submit([](Queue& queue) { return queue.mark(); });
}

Status ExternalStream::reach(gantry_ticket ticket) {
  if (!has_awaited_) {
    return Fence{queue_.get(), ticket}.wait();
  }
  return wait_on(device_.handle(), [&](Duration timeout) { return queue_->wait(ticket, timeout); });
}

}  // namespace gantry
