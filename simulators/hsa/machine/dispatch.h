// A dispatch packet from its launch to its end. It belongs to its queue's thread.
#pragma once

#include <hsa/amd_hsa_queue.h>

#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/machine/kernel_memory.h"
#include "simulators/hsa/machine/packet.h"

namespace gantry::sim::hsa {

class Dispatch {
 public:
  Dispatch(Machine& machine, std::unique_ptr<Packet> packet, SpareWaves& spare_waves,
           Random random);

  Packet& packet() { return *packet_; }
  bool finished() const { return grid_.finished(); }

  // Runs the kernel for a while, letting go of the lock meanwhile. Once it has finished or faulted,
  // its accesses have been checked.
  std::optional<Fault> advance(Lock& lock);

 private:
  // The ring's slot is free once the kernel starts, so the kernel reads a copy.
  struct LaunchPage {
    PacketBytes packet;
    amd_queue_t queue;
  };

  static Launch describe_launch(const Machine& machine, const Packet& packet);

  std::unique_ptr<Packet> packet_;
  LaunchPage launch_page_{};
  KernelMemory memory_;
  Grid grid_;
};

}  // namespace gantry::sim::hsa
