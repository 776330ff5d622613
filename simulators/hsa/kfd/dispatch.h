// A kernel from its launch to its end. The driver's lock guards it.
#pragma once

#include "simulators/hsa/aql.h"
#include "simulators/hsa/kfd/gpu.h"

namespace gantry::sim::hsa::kfd {

// All but the destructor may throw a Fault.
class Dispatch : GlobalMemory {
 public:
  // The packet is well formed, and has the index `id` in the amd_queue_t at `queue`.
  Dispatch(Gpu& gpu, const hsa_kernel_dispatch_packet_t& packet, uint64_t queue, uint64_t id,
           Random random);

  // Runs the kernel for a while, and says whether it has finished.
  bool advance();

  hsa_signal_t completion() const { return packet_.completion_signal; }
  uint64_t start_ticks() const { return start_ticks_; }

 private:
  Mapping translate(uint64_t address, size_t size, Access access) override;
  void check_atomic(uint64_t address, AtomicKind kind) const override;
  Launch describe_launch(uint64_t queue, uint64_t id) const;
  std::string name() const;

  Gpu& gpu_;
  // The ring's slot is free once the kernel starts, so the kernel reads a copy.
  hsa_kernel_dispatch_packet_t packet_;
  const KernelDescriptor descriptor_;
  const std::shared_ptr<Code> code_;
  const uint64_t start_ticks_;
  uint64_t epoch_;
  Grid grid_;
};

}  // namespace gantry::sim::hsa::kfd
