// Writes what one device's kernels print.
//
// A kernel waits when its buffer is full, and the program may then be anywhere, such as in a call
// of the vendor's that waits for that kernel. So besides the threads that wait for the device, a
// thread of its own polls from the first buffer until the program exits.
//
// It calls no plugin. Any thread may call anything here but `close`; calls of `add` never overlap.
#pragma once

#include <array>
#include <memory>

#include "plugins-nextgen/common/output/kernel_output.h"
#include "plugins-nextgen/common/output/polling_thread.h"

namespace gantry {

class OutputService {
 public:
  // One for each version of the interface at most. Its memory lasts until `close`.
  void add(std::unique_ptr<KernelOutput> output);
  void close();

  // As a KernelOutput's, for each buffer.
  bool poll();
  void flush();
  void flush_after_fault();
  bool has_trapped() const;

 private:
  std::span<const std::unique_ptr<KernelOutput>> outputs() const {
    return std::span(outputs_).first(count_.load(std::memory_order_acquire));
  }

  std::array<std::unique_ptr<KernelOutput>, device::kInterfaceVersion> outputs_;
  std::atomic<size_t> count_ = 0;
  PollingThread thread_;
};

}  // namespace gantry
