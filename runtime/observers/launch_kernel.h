// The one function that every front end's launches go through.
#pragma once

#include "plugins-nextgen/common/launch/launch.h"
#include "runtime/observers/activity.h"

namespace gantry {

// `activity` is null if nobody is watching, and the device is given the same launch either way. The
// caller is the queue's borrower, and the timer is that of the queue.
inline Status launch_kernel(const Launch& launch, Queue& queue, uint32_t work_flags,
                            Activity* activity, WorkTimer& timer) {
  if (activity == nullptr) [[likely]] {
    return launch.submit(queue, work_flags);
  }
  return activity->launch(launch, queue, work_flags, timer);
}

}  // namespace gantry
