// CUDA events. Any thread may call anything here, but calls on one queue never overlap.
#pragma once

#include "plugins-nextgen/cuda/queue.h"

struct gantry_event {
  gantry_device* device;
  CUevent handle = nullptr;
  bool is_imported = false;
};

namespace gantry::cuda {

// The table's slots of the same names.
Status event_record(gantry_queue* queue, gantry_event** event, uint32_t flags,
                    gantry_ticket* ticket);
Status event_record_timed(gantry_queue* queue, gantry_event** event, uint32_t flags,
                          gantry_ticket* ticket);
Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds);
Status event_import(gantry_device* device, void* native, gantry_event** event);
void event_destroy(gantry_event* event);
Status event_poll(gantry_event* event, bool* is_complete);
Status queue_await(gantry_queue* queue, gantry_event* event, uint32_t flags, gantry_ticket* ticket);

}  // namespace gantry::cuda
