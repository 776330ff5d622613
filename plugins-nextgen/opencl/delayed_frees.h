// Without USM, a launch lists every live allocation, used or not, and OpenCL forbids freeing what
// an unfinished command lists. So a freed allocation waits here for the kernels launched before.
//
// Any thread may call anything here.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "plugins-nextgen/opencl/allocations.h"

namespace gantry::opencl {

class Event;

class DelayedFrees {
 public:
  // A queue drops an event only once it is complete.
  void note_launch(const gantry_queue* queue, std::weak_ptr<Event> end);
  void add(const Allocation& allocation);
  // The caller frees them.
  std::vector<Allocation> take_due();

 private:
  using LastLaunches = std::map<const gantry_queue*, std::weak_ptr<Event>>;

  std::mutex mutex_;
  LastLaunches last_launches_;
  std::deque<std::pair<Allocation, LastLaunches>> waiting_;  // each outlasts those before it
};

}  // namespace gantry::opencl
