// A queue of a copy engine. It runs its commands strictly in order, so one that waits for a signal
// holds up all behind it.
#pragma once

#include "simulators/hsa/kfd/queue.h"

namespace gantry::sim::hsa::kfd {

class SdmaQueue : public Queue {
 public:
  SdmaQueue(Gpu& gpu, uint64_t& doorbell, const kfd_ioctl_create_queue_args& request);

 private:
  class Command;

  bool advance() override;
  // Gives the command's length in words, or 0 if it has to wait.
  uint32_t execute(const Command& command);
  void copy(uint64_t to, uint64_t from, uint64_t bytes);
  void copy_rectangle(const Command& command);
  void fill(const Command& command);

  const uint64_t ring_;
  const uint64_t ring_bytes_;
  const uint64_t read_pointer_;
  uint64_t position_ = 0;  // in bytes, since the queue was made
};

}  // namespace gantry::sim::hsa::kfd
