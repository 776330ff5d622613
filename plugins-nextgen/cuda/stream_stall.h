// Keeps a stream from starting what is submitted to it, until all of that has been submitted.
//
// The driver may wait for the stream inside any call, on any thread: a profiler or
// CUDA_LAUNCH_BLOCKING has it do so in every launch. So a thread of the plugin's ends a stall that
// has lasted 10 to 20 milliseconds, and nothing waits for one longer than that.
//
// The caller has the queue to itself, and its context is current.
#pragma once

#include "plugins-nextgen/cuda/queue.h"

namespace gantry::cuda {

class StreamStall {
 public:
  // It does nothing where the driver cannot, or where it has only made launches wait.
  explicit StreamStall(gantry_queue& queue);
  StreamStall(const StreamStall&) = delete;
  ~StreamStall();

 private:
  class Watchdog;

  void release() const;

  gantry_queue& queue_;
  const uint64_t count_;  // at which the stream goes on
  bool is_watched_ = false;
  uint32_t ticks_ = 0;  // the watchdog's mutex guards it
};

}  // namespace gantry::cuda
