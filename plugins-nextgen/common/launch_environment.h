// What a kernel's hidden first argument points to: the counters and the buffer of a teams
// reduction.
//
// Each stream has one, since its kernels never overlap. The device runtime leaves the counters at
// zero, so it is uploaded only when the buffer grows. Only the stream's borrower calls it.
#pragma once

#include "plugins-nextgen/common/copier.h"

namespace gantry {

class LaunchEnvironment {
 public:
  LaunchEnvironment(Allocator& memory, Queue& queue, Copier& copier)
      : memory_(memory), queue_(queue), copier_(copier) {}
  LaunchEnvironment(const LaunchEnvironment&) = delete;
  ~LaunchEnvironment() { memory_.release(block_); }

  // The argument for a kernel whose reduction needs this many bytes, which may be none.
  Result<void*> prepare(size_t reduction_bytes);

 private:
  Allocator& memory_;
  Queue& queue_;
  Copier& copier_;
  Allocator::Block block_;  // the record, and then the buffer
  size_t buffer_bytes_ = 0;
};

}  // namespace gantry
