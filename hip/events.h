// HIP's events. Each stands for its latest recording, which is an event of gantry.h's.
//
// Any thread may call anything here.
#pragma once

#include <memory>

#include "hip/call.h"

namespace gantry::hip {

// It is released when no event and no call has it any more.
struct Recording {
  Recording(gantry_event_handle made, bool timed) : handle(made), is_timed(timed) {}
  Recording(const Recording&) = delete;
  ~Recording() { gantry_event_release(handle); }

  const gantry_event_handle handle;
  const bool is_timed;
};

// On the current device. `recording` may be null.
hipEvent_t add_event(bool is_timed, std::shared_ptr<Recording> recording);
// Null if it has never been recorded.
hipError_t find_recording(hipEvent_t event, std::shared_ptr<Recording>& recording);
void reset_events(int device);

}  // namespace gantry::hip
