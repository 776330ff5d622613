// gantry.h: events.
#include "runtime/api/call.h"
#include "runtime/objects/user_event.h"
#include "runtime/objects/user_stream.h"
#include "runtime/process/waiting.h"

namespace gantry {
namespace {

// Runs `use(event)`, and names the device in a failure.
template <class Use>
Status with_event(gantry_event_handle handle, Use use) {
  GANTRY_ASSIGN(auto found, find_handle<UserEvent>(handle.id));
  GANTRY_TRY(on_device(&found->device, found->device.handle().health()));
  return on_device(&found->device, use(*found->event));
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_stream_record_event(gantry_stream_handle stream,
                                                           gantry_event_handle* event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(event, "event"));
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    return add_event(found->device(), found->record(), event);
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_wait_event(gantry_stream_handle stream,
                                                         gantry_event_handle event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    GANTRY_ASSIGN(auto awaited, find_event_of(found->device(), event));
    return on_device(&found->device(), found->await(awaited));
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
      return wait_on(found.device(), [&](Duration timeout) { return found.wait(timeout); });
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_event_from_native(int device, void* native,
                                                         gantry_event_handle* event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(native, "native"));
    GANTRY_TRY(require(event, "event"));
    GANTRY_ASSIGN(Device * opened, open_device(device));
    return add_event(*opened, ImportedEvent::import(opened->handle(), native), event);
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
    return on_device(&found->device, wait_on(found->device.handle(), [&](Duration timeout) {
      return found->event->wait_until_unused(timeout);
    }));
  });
}

}  // namespace gantry
