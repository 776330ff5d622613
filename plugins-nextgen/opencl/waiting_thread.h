// A thread that waits in the driver on another's behalf. Intel's CPU driver leaves one core to
// whichever thread is in clWaitForEvents, and has it run work-groups. Gantry's own waits cannot go
// there, since they have to look up from time to time, and some only poll.
//
// One thread at a time may call it. It is destroyed once all that it waits for is complete.
#pragma once

#include <pthread.h>

#include "plugins-nextgen/opencl/event.h"
#include "support/semaphore.h"

namespace gantry::opencl {

class WaitingThread {
 public:
  WaitingThread();
  WaitingThread(const WaitingThread&) = delete;
  ~WaitingThread();

  // Returns at once. The event replaces any for which the thread has not yet begun to wait.
  void wait_for(std::shared_ptr<Event> event);

 private:
  void serve();

  Semaphore wakings_;
  std::mutex mutex_;  // guards the next two
  std::shared_ptr<Event> next_;
  bool is_stopping_ = false;
  std::optional<pthread_t> thread_;  // without one, kernels merely have a core less
};

}  // namespace gantry::opencl
