// The arguments that are too large for a launch itself: a pinned copy, and the device's copy of it.
//
// It serves one launch, on any queue, and keeps no reference to that queue. Its owner destroys it
// only after the launch has finished. One thread at a time calls it.
#pragma once

#include "plugins-nextgen/common/devices/device.h"

namespace gantry {

class StagedArguments {
 public:
  static Result<std::unique_ptr<StagedArguments>> allocate(Device& device, size_t bytes,
                                                           size_t alignment);
  StagedArguments(const StagedArguments&) = delete;
  ~StagedArguments();

  size_t bytes() const { return bytes_; }
  // Gives the address at which the kernel will find the value.
  uintptr_t put(size_t offset, Bytes value);
  Status upload(Queue& queue);

 private:
  StagedArguments(Device& device, size_t bytes) : device_(device), bytes_(bytes) {}

  Device& device_;
  const size_t bytes_;
  Allocator::Block pinned_;
  Allocator::Block on_device_;
};

}  // namespace gantry
