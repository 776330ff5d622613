// An event is a signal that falls to 0 once. Any thread may call anything here, but calls on one
// queue never overlap.
#pragma once

#include "plugins-nextgen/amdgpu/queue.h"

struct gantry_event {
  gantry::amdgpu::Device& device;
  hsa_signal_t handle;
  gantry::amdgpu::Signal share;  // unless the signal is the application's
};

namespace gantry::amdgpu {

// The table's slots of the same names.
Status event_record(gantry_queue* queue, gantry_event** event, uint32_t flags,
                    gantry_ticket* ticket);
Status event_record_timed(gantry_queue* queue, gantry_event** event, uint32_t flags,
                          gantry_ticket* ticket);
Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds);
Status event_import(gantry_device* device, void* native, gantry_event** event);
Status event_poll(gantry_event* event, bool* is_complete);
Status queue_await(gantry_queue* queue, gantry_event* event, uint32_t flags, gantry_ticket* ticket);
Status event_create(gantry_device* device, gantry_event** event);
Status event_signal(gantry_event* event);

}  // namespace gantry::amdgpu
