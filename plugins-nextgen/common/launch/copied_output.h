// The output buffer of kernels from version 1 of the device runtime, on a GPU that has no atomic
// operation in the host's memory. They update the buffer with such operations, so it lies in device
// memory, and is copied to the host after each kernel. Those kernels therefore run one at a time,
// and their launches wait.
//
// Any thread may call anything here. The memory belongs to the caller.
#pragma once

#include <functional>
#include <mutex>

#include "plugins-nextgen/common/queues/queue.h"

namespace gantry {

class CopiedOutput {
 public:
  // Both have room for an OutputRing of `ring_words`, and the second is pinned.
  CopiedOutput(void* on_device, void* on_host, uint64_t ring_words)
      : on_device_(on_device), on_host_(on_host), ring_words_(ring_words) {}

  device::OutputBuffer* on_device() const { return static_cast<device::OutputBuffer*>(on_device_); }
  // Has `launch` submit a kernel to the queue, waits for it, and writes what it printed.
  Status run(Queue& queue, const std::function<Status()>& launch);

 private:
  Status download(Queue& queue, size_t bytes);

  void* const on_device_;
  void* const on_host_;
  const uint64_t ring_words_;
  std::mutex mutex_;
  bool is_empty_ = false;  // on the device
};

}  // namespace gantry
