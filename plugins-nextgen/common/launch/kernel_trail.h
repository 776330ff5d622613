// Keeps track of which kernel a stream has got to, while the host queues them without waiting. A
// fault can then be laid on that one alone.
//
// A plugin may be able to tell. Otherwise a byte in the host's memory holds the number of the last
// kernel that has started. The kernel stores that itself if it can, and if not the queue does. A
// kernel that follows itself needs no new number.
//
// Only the stream's borrower calls it.
#pragma once

#include "plugins-nextgen/common/launch/launch.h"

namespace gantry {

class KernelTrail {
 public:
  // What a launch needs to stay on the trail.
  struct Step {
    uintptr_t start_mark = 0;  // for a kernel that takes one
    uint32_t work_flags = 0;
  };

  // The byte comes from `coherent`, and is never given back.
  explicit KernelTrail(Allocator& coherent) : coherent_(coherent) {}

  // Just before each launch on the queue, which is idle at the first.
  Result<Step> add(const Kernel& kernel, Queue& queue, Copier& copier);
  bool is_full() const { return length_ == names_.size(); }
  // The queue is idle again.
  void clear(Queue& queue);

 private:
  Allocator& coherent_;
  std::array<std::atomic<const char*>, device::kStartMarks> names_{};
  RunningKernels::Trail shown_ = {nullptr, names_.data()};
  size_t length_ = 0;
};

}  // namespace gantry
