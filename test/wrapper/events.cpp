#include "test/wrapper/events.h"

#include "test/wrapper/handles.h"
#include "test/wrapper/options.h"

namespace gantry::wrapper {
namespace {

// An event is visible to the application, so neither it nor what it follows is held back.
Status submit_at_once(Queue& queue, std::string_view slot, Queue::Submit work, uint32_t work_flags,
                      gantry_ticket* ticket) {
  GANTRY_TRY(Options::get().inject(slot));
  GANTRY_TRY(queue.submit(std::move(work), work_flags, ticket));
  return queue.start_through(*ticket);
}

gantry_event* wrap(Device& device, gantry_event* inner_event) {
  ++device.events;
  return new gantry_event{inner_event, device};
}

}  // namespace

Status event_record(gantry_queue* handle, gantry_event** event, uint32_t work_flags,
                    gantry_ticket* ticket) {
  Queue& queue = *handle->queue;
  Queue::Call call(queue, "event_record");
  gantry_event* recorded = nullptr;
  auto work = [&](gantry_queue* inner_queue, uint32_t flags, gantry_ticket* inner_ticket) {
    return Status(inner().event_record(inner_queue, &recorded, flags, inner_ticket));
  };
  GANTRY_TRY(submit_at_once(queue, "event_record", work, work_flags, ticket));
  *event = wrap(queue.device(), recorded);
  (*event)->recorded = queue.last_use();
  return {};
}

Status event_import(gantry_device* device, void* native, gantry_event** event) {
  GANTRY_TRY(Options::get().inject("event_import"));
  gantry_event* imported = nullptr;
  GANTRY_TRY(inner().event_import(device->inner, native, &imported));
  *event = wrap(*device, imported);
  (*event)->is_imported = true;
  return {};
}

void event_destroy(gantry_event* event) {
  require(!event->awaits_host || !event->device.loss().ok(), "event_destroy before event_signal");
  require(!event->is_imported || !event->device.has_pending(event->waits),
          "event_destroy of an imported event under a pending wait");
  inner().event_destroy(event->inner);
  --event->device.events;
  delete event;
}

void* event_native(gantry_event* event) {
  return inner().event_native(event->inner);
}

Status event_poll(gantry_event* event, bool* is_complete) {
  GANTRY_TRY(event->device.loss());
  GANTRY_TRY(Options::get().inject("event_poll"));
  GANTRY_TRY(inner().event_poll(event->inner, is_complete));
  if (*is_complete && event->recorded.progress != nullptr) {
    event->recorded.progress->reach(event->recorded.ticket);
  }
  return {};
}

Status queue_await(gantry_queue* handle, gantry_event* event, uint32_t work_flags,
                   gantry_ticket* ticket) {
  Queue& queue = *handle->queue;
  Queue::Call call(queue, "queue_await");
  require(queue.is_exclusive() ||
              (queue.device().info.queue_depth > 0 && event->recorded.progress != nullptr),
          "queue_await on a queue that is not exclusive");
  require(&event->device == &queue.device(), "queue_await names an event of another device");
  auto work = [&](gantry_queue* inner_queue, uint32_t flags, gantry_ticket* inner_ticket) {
    return Status(inner().queue_await(inner_queue, event->inner, flags, inner_ticket));
  };
  GANTRY_TRY(submit_at_once(queue, "queue_await", work, work_flags, ticket));
  const Use wait = queue.last_use();
  event->waits.add(wait);
  if (event->recorded.progress != nullptr) {
    wait.progress->imply(wait.ticket, event->recorded.progress, event->recorded.ticket);
  }
  return {};
}

Status event_create(gantry_device* device, gantry_event** event) {
  GANTRY_TRY(Options::get().inject("event_create"));
  gantry_event* created = nullptr;
  GANTRY_TRY(inner().event_create(device->inner, &created));
  *event = wrap(*device, created);
  (*event)->awaits_host = true;
  return {};
}

Status event_signal(gantry_event* event) {
  require(event->awaits_host.exchange(false), "event_signal of an event that does not await it");
  // What waits for the event is let go even so, or the test could not end.
  GANTRY_TRY(inner().event_signal(event->inner));
  return Options::get().inject("event_signal");
}

}  // namespace gantry::wrapper
