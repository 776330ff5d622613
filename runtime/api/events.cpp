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

Status record(gantry_stream_handle stream, bool is_timed, gantry_event_handle* event) {
  GANTRY_TRY(require(event, "event"));
  GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
  return add_event(found->device(), found->record(is_timed), event, is_timed);
}

Status wait_for(Event& event) {
  GANTRY_ASSIGN(const bool is_over, event.wait(Duration::zero()));
  GANTRY_TRY(is_over ? Status() : UserStream::check_may_wait());
  return wait_on(event.device(), [&](Duration timeout) { return event.wait(timeout); });
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_stream_record_event(gantry_stream_handle stream,
                                                           gantry_event_handle* event) {
  return api_call(__func__, [&] { return record(stream, false, event); });
}

GANTRY_EXPORT gantry_error_code gantry_stream_record_timed_event(gantry_stream_handle stream,
                                                                 gantry_event_handle* event) {
  return api_call(__func__, [&] { return record(stream, true, event); });
}

GANTRY_EXPORT gantry_error_code gantry_event_get_elapsed(gantry_event_handle first,
                                                         gantry_event_handle second,
                                                         int64_t* nanoseconds) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(nanoseconds, "nanoseconds"));
    GANTRY_ASSIGN(auto from, find_handle<UserEvent>(first.id));
    GANTRY_ASSIGN(auto to, find_handle<UserEvent>(second.id));
    if (!from->is_timed || !to->is_timed || &from->device != &to->device) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, "they are not timed events of one device"};
    }
    return with_event(first, [&](Event& earlier) -> Status {
      GANTRY_TRY(wait_for(earlier));
      GANTRY_TRY(wait_for(*to->event));
      GANTRY_ASSIGN(const Duration elapsed, earlier.time_until(*to->event));
      *nanoseconds = elapsed.count();
      return {};
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_wait_event(gantry_stream_handle stream,
                                                         gantry_event_handle event) {
  return stream_call(__func__, stream, [&](UserStream& found) -> Status {
    GANTRY_ASSIGN(auto awaited, find_handle<UserEvent>(event.id));
    return found.await(awaited->event);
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
  return api_call(__func__, [&] { return with_event(event, wait_for); });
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
