// The wrapper's slots for events.
#pragma once

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry::wrapper {

Status event_record(gantry_queue* handle, gantry_event** event, uint32_t work_flags,
                    gantry_ticket* ticket);
Status event_import(gantry_device* device, void* native, gantry_event** event);
void event_destroy(gantry_event* event);
void* event_native(gantry_event* event);
Status event_poll(gantry_event* event, bool* is_complete);
Status queue_await(gantry_queue* handle, gantry_event* event, uint32_t work_flags,
                   gantry_ticket* ticket);
Status event_create(gantry_device* device, gantry_event** event);
Status event_signal(gantry_event* event);

}  // namespace gantry::wrapper
