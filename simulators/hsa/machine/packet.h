// A packet that has been read from a queue's ring and checked. The machine's lock guards it.
#pragma once

#include "simulators/common/report.h"
#include "simulators/hsa/machine/code_object.h"
#include "simulators/hsa/machine/signal.h"
#include "simulators/hsa/machine/worker.h"

namespace gantry::sim::hsa {

class Machine;

// The arguments of a kernel, and a copy of them as they were when its packet was published.
struct Kernargs {
  AllocationRef allocation;
  uint64_t address = 0;
  std::vector<std::byte> published;

  bool have_changed() const;
};

// Remembers the arguments of recent packets, to catch a block that is filled again too early even
// if its kernel happens to have finished.
class KernargLedger {
 public:
  void add(const Kernargs& kernargs, const OperationRef& kernel, const Order& order);

 private:
  struct Block {
    OperationRef kernel;
    std::vector<std::byte> bytes;
  };

  std::map<uint64_t, Block> blocks_;
};

struct Packet {
  // Stops the program if the packet breaks a rule. Changes to its dependencies notify `wake`.
  Packet(Machine& machine, const Agent& gpu, uint64_t packet_index, const PacketBytes& packet_bytes,
         std::condition_variable& wake);

  bool waits_for_earlier() const { return header_field(HSA_PACKET_HEADER_BARRIER, 1) != 0; }
  hsa_fence_scope_t acquire_scope() const {
    return scope_at(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE);
  }
  hsa_fence_scope_t release_scope() const {
    return scope_at(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE);
  }

  template <class T>
  T as() const {
    return std::bit_cast<T>(bytes);
  }

  uint64_t index;
  PacketBytes bytes;
  Accessor accessor;
  SignalRef completion;  // may be null
  Hold hold{};
  hsa_status_t error = HSA_STATUS_SUCCESS;  // what the hardware would report on reaching it
  uint64_t start_ticks = 0;

  // A dispatch.
  std::shared_ptr<CodeObject> code_object;
  const Symbol* kernel = nullptr;
  Kernargs kernargs;

  // A barrier.
  std::list<Watch> dependencies;
  bool needs_one_dependency = false;

 private:
  unsigned header_field(unsigned offset, unsigned width) const {
    return as<hsa_barrier_and_packet_t>().header >> offset & ((1U << width) - 1);
  }
  hsa_fence_scope_t scope_at(unsigned offset) const {
    return static_cast<hsa_fence_scope_t>(header_field(offset, 2));
  }

  void read_dispatch(Machine& machine);
  void read_kernargs(Machine& machine, uint64_t address, uint32_t size);
  void read_barrier(Machine& machine, std::condition_variable& wake);
  void read_barrier_value(Machine& machine, std::condition_variable& wake);
  // If `rule` is waived, the packet fails as it would on hardware.
  void require(bool condition, const Rule& rule, std::string_view problem,
               hsa_status_t status = HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
};

}  // namespace gantry::sim::hsa
