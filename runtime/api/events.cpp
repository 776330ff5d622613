// gantry.h: events.
#include "libomptarget/tasks/event_use.h"
#include "libomptarget/tasks/work_order.h"
#include "runtime/api/call.h"
#include "runtime/objects/user_stream.h"

namespace gantry {
namespace {

struct UserEvent {
  static constexpr HandleKind kHandleKind = {"event"};

  TargetDevice& target;
  std::shared_ptr<Event> event;
};

Status add_event(TargetDevice& target, Result<std::shared_ptr<Event>> made,
                 gantry_event_handle* event) {
  GANTRY_TRY(on_device(&target, made.take_status()));
  event->id = add_handle(std::make_shared<UserEvent>(UserEvent{target, std::move(*made)}));
  return {};
}

// Runs `use(event)`, and names the device in a failure.
template <class Use>
Status with_event(gantry_event_handle handle, Use use) {
  GANTRY_ASSIGN(auto found, find_handle<UserEvent>(handle.id));
  GANTRY_TRY(on_device(&found->target, found->target.device.handle().health()));
  return on_device(&found->target, use(*found->event));
}

Result<std::shared_ptr<Event>> find_event_of(const TargetDevice& target,
                                             gantry_event_handle handle) {
  GANTRY_ASSIGN(auto found, find_handle<UserEvent>(handle.id));
  if (&found->target != &target) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the event is of device {}, not of device {}",
                 found->target.number(), target.number());
  }
  return found->event;
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_stream_record_event(gantry_stream_handle stream,
                                                           gantry_event_handle* event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(event, "event"));
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    return add_event(found->target(), found->record(), event);
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_wait_event(gantry_stream_handle stream,
                                                         gantry_event_handle event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    GANTRY_ASSIGN(auto awaited, find_event_of(found->target(), event));
    return on_device(&found->target(), found->await(awaited));
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_record_event(int device, gantry_event_handle* event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(event, "event"));
    GANTRY_ASSIGN(TargetDevice * target, open_device(device));
    require_work_order();
    return add_event(*target, record_work(target->device), event);
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_wait_event(int device, gantry_event_handle event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(TargetDevice * target, open_device(device));
    GANTRY_ASSIGN(auto awaited, find_event_of(*target, event));
    require_work_order();
    return on_device(target, hold_later_work(target->device, awaited));
  });
}

GANTRY_EXPORT gantry_error_code gantry_event_query(gantry_event_handle event, bool* is_complete) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(is_complete, "is_complete"));
    return with_event(event, [&](Event& found) -> Status {
      GANTRY_ASSIGN(*is_complete, found.wait(Duration::zero()));
      return {};
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_event_synchronize(gantry_event_handle event) {
  return api_call(__func__, [&] {
    return with_event(event, [](Event& found) {
      return wait_for([&](Duration timeout) { return found.wait(timeout); });
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_event_from_native(int device, void* native,
                                                         gantry_event_handle* event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(native, "native"));
    GANTRY_TRY(require(event, "event"));
    GANTRY_ASSIGN(TargetDevice * target, open_device(device));
    return add_event(*target, ImportedEvent::import(target->device.handle(), native), event);
  });
}

GANTRY_EXPORT gantry_error_code gantry_event_to_native(gantry_event_handle event, void** native) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(native, "native"));
    return with_event(event, [&](Event& found) -> Status {
      GANTRY_ASSIGN(*native, found.native());
      return {};
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_event_release(gantry_event_handle event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(auto found, release_handle<UserEvent>(event.id));
    return on_device(&found->target, wait_for([&](Duration timeout) {
      return found->event->wait_until_unused(timeout);
    }));
  });
}

}  // namespace gantry
