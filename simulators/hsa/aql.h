// What a packet processor makes of a packet, under either runtime. Any thread may call these.
#pragma once

#include <hsa/hsa.h>

#include <optional>

#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/isa/grid.h"
#include "simulators/hsa/platform.h"

namespace gantry::sim::hsa {

using PacketBytes = std::array<std::byte, 64>;

constexpr size_t kMostOverlappingKernels = 16;
// About a millisecond, after which a queue looks at its other work.
constexpr uint64_t kSliceInstructions = 20'000;

// What a barrier or a wait asks of a signal.
struct Condition {
  hsa_signal_condition_t test = HSA_SIGNAL_CONDITION_EQ;
  int64_t operand = 0;
  int64_t mask = -1;

  bool holds_for(int64_t value) const;
};

struct Malformation {
  std::string_view problem;  // to follow the packet's name
  hsa_status_t status;       // what hardware would report
};
std::optional<Malformation> check_shape(const hsa_kernel_dispatch_packet_t& packet);

// Stops the program if the packet gives its kernel, `name`, too little LDS or private memory.
void check_segment_sizes(const hsa_kernel_dispatch_packet_t& packet,
                         const KernelDescriptor& descriptor, std::string_view name);

// The caller adds where the kernel finds its packet and its queue, and the packet's index.
Launch launch_of(const hsa_kernel_dispatch_packet_t& packet, const KernelDescriptor& descriptor,
                 const Chip& chip, Code& code, const Platform& platform);

// Whether the chip could lose that kind of atomic instruction anywhere, which is cheap to ask.
bool may_drop(const Chip& chip, AtomicKind kind);
// Throws a Fault if it does in fine-grained memory, which is the GPU's own or lies across PCIe.
void check_fine_grained_atomic(uint64_t address, AtomicKind kind, bool is_remote,
                               std::string_view place);

// Prints what is known of a fault, which is far more than hardware says. It stops the program if
// the fault breaks a rule, or is of something that is not simulated.
void announce(const Fault& fault);

}  // namespace gantry::sim::hsa
