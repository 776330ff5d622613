// A kernel's hidden first argument, and the counters and buffer of a teams reduction behind it.
//
// Each stream has one, since its kernels never overlap. Both device runtimes leave the counters at
// zero, so a launch writes nothing unless the buffer must grow. Only the stream's borrower calls
// it.
#pragma once

#include "plugins-nextgen/common/copies/copier.h"
#include "plugins-nextgen/common/launch/launch_shape.h"

namespace gantry {

class LaunchEnvironment {
 public:
  LaunchEnvironment(Allocator& memory, Queue& queue, Copier& copier)
      : memory_(memory), queue_(queue), copier_(copier) {}
  LaunchEnvironment(const LaunchEnvironment&) = delete;
  ~LaunchEnvironment();

  Result<uintptr_t> prepare(const KernelTraits& kernel, const LaunchShape& shape);
  // Whether `prepare` would find its buffer large enough, and so not wait for the queue.
  bool is_ready_for(const KernelTraits& kernel, const LaunchShape& shape) const;

 private:
  // A block that starts with the counters, and has the teams' records after them.
  struct Buffer {
    Allocator::Block block;
    size_t counter_bytes = 0;
    size_t record_bytes = 0;

    uintptr_t start() const { return as_address(block.address); }
    uintptr_t records() const { return start() + counter_bytes; }
    bool is_as_large_as(const Buffer& wanted) const {
      return wanted.counter_bytes <= counter_bytes && wanted.record_bytes <= record_bytes;
    }
  };

  // The sizes that a kernel with a teams reduction needs.
  static Buffer wanted_by(const KernelTraits& kernel, const LaunchShape& shape);

  Result<uintptr_t> prepare_for_gantry(const KernelTraits& kernel, const LaunchShape& shape);
  Result<uintptr_t> prepare_for_stock(const KernelTraits& kernel, const LaunchShape& shape);
  // Replaces `buffer` with one at least as large, whose counters `initialize(buffer)` sets.
  template <class Initialize>
  Status grow(Buffer& buffer, const Buffer& wanted, Initialize initialize);

  Allocator& memory_;
  Queue& queue_;
  Copier& copier_;
  Buffer gantry_;
  Buffer stock_;
};

}  // namespace gantry
