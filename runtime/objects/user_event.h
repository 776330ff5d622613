// An event that the program has a handle of. Any thread may call anything here.
#pragma once

#include "gantry/gantry.h"
#include "plugins-nextgen/common/queues/event.h"
#include "runtime/objects/device_list.h"
#include "runtime/objects/handles.h"

namespace gantry {

struct UserEvent {
  static constexpr HandleKind kHandleKind = {"event"};

  Device& device;
  std::shared_ptr<Event> event;
  bool is_timed;
};

inline Status add_event(Device& device, Result<std::shared_ptr<Event>> made,
                        gantry_event_handle* event, bool is_timed = false) {
  GANTRY_TRY(on_device(&device, made.take_status()));
  event->id =
      add_handle(std::make_shared<UserEvent>(UserEvent{device, std::move(*made), is_timed}));
  return {};
}

inline Result<std::shared_ptr<Event>> find_event_of(const Device& device,
                                                    gantry_event_handle handle) {
  GANTRY_ASSIGN(auto found, find_handle<UserEvent>(handle.id));
  if (&found->device != &device) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the event is of device {}, not of device {}",
                 found->device.handle().number(), device.handle().number());
  }
  return found->event;
}

}  // namespace gantry
