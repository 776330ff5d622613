// A ring that ROCr fills and one of a GPU's engines reads. The driver's lock guards it.
#pragma once

#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/kfd/gpu.h"

namespace gantry::sim::hsa::kfd {

class Queue {
 public:
  Queue(Gpu& gpu, uint64_t& doorbell) : gpu_(gpu), doorbell_(doorbell) {}
  virtual ~Queue() = default;

  // Works for about a millisecond at most, and says whether there was anything to do. A fault is
  // reported as hardware would report it.
  bool step();

  bool is_suspended = false;

 protected:
  // May throw a Fault.
  virtual bool advance() = 0;
  // Tells ROCr of a fault that has stopped the queue.
  virtual void raise(Fault::Kind /*kind*/) {}

  Gpu& gpu_;
  const std::atomic_ref<uint64_t> doorbell_;
  bool is_halted_ = false;
};

}  // namespace gantry::sim::hsa::kfd
