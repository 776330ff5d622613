#include "simulators/hsa/aql.h"

#include "simulators/hsa/rules.h"

namespace gantry::sim {

const Options& options() {
  static const auto* const kOptions = new Options(value_or_stop(Options::read(hsa::kEnvironment)));
  return *kOptions;
}

}  // namespace gantry::sim

namespace gantry::sim::hsa {

bool Condition::holds_for(int64_t value) const {
  value &= mask;
  switch (test) {
    case HSA_SIGNAL_CONDITION_EQ:
      return value == operand;
    case HSA_SIGNAL_CONDITION_NE:
      return value != operand;
    case HSA_SIGNAL_CONDITION_LT:
      return value < operand;
    case HSA_SIGNAL_CONDITION_GTE:
      return value >= operand;
  }
  return false;
}

std::optional<Malformation> check_shape(const hsa_kernel_dispatch_packet_t& packet) {
  if (packet.reserved0 != 0 || packet.reserved2 != 0) {
    return {{"has a reserved field that is not 0", HSA_STATUS_ERROR_INVALID_PACKET_FORMAT}};
  }
  if (packet.setup < 1 || packet.setup > 3) {
    return {{"does not have 1, 2 or 3 dimensions", HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS}};
  }
  const Dimensions group{packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z};
  const Dimensions grid{packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
  uint64_t items = 1;
  for (unsigned axis = 0; axis < group.size(); ++axis) {
    items *= group[axis];
    if (group[axis] == 0 || grid[axis] == 0) {
      return {{"has a size of 0", HSA_STATUS_ERROR_INVALID_ARGUMENT}};
    }
    if (axis >= packet.setup && (group[axis] != 1 || grid[axis] != 1)) {
      return {{"has a size other than 1 in a dimension that it does not use",
               HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS}};
    }
  }
  if (items > kMaxGroupSize) {
    return {{"has more than 1024 work-items in a group", HSA_STATUS_ERROR_INVALID_ARGUMENT}};
  }
  if (packet.group_segment_size > kMaxLdsBytes) {
    return {{"asks for more than 64 KiB of LDS", HSA_STATUS_ERROR_INVALID_ALLOCATION}};
  }
  return std::nullopt;
}

void check_segment_sizes(const hsa_kernel_dispatch_packet_t& packet,
                         const KernelDescriptor& descriptor, std::string_view name) {
  if (packet.group_segment_size < descriptor.lds_bytes ||
      packet.private_segment_size < descriptor.private_bytes) {
    broken(kSegmentSize, "{} gets {} bytes of LDS and {} of private memory, and declares {} and {}",
           name, packet.group_segment_size, packet.private_segment_size, descriptor.lds_bytes,
           descriptor.private_bytes);
  }
}

Launch launch_of(const hsa_kernel_dispatch_packet_t& packet, const KernelDescriptor& descriptor,
                 const Chip& chip, Code& code, const Platform& platform) {
  return {.chip = &chip,
          .code = &code,
          .descriptor = descriptor,
          .descriptor_address = packet.kernel_object,
          .grid_size = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
          .group_size = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
          .lds_bytes = packet.group_segment_size,
          .private_bytes = packet.private_segment_size,
          .kernarg_address = as_address(packet.kernarg_address),
          .compute_units = platform.compute_units};
}

bool may_drop(const Chip& chip, AtomicKind kind) {
  return kind != AtomicKind::kOfPcie && chip.drops_atomics && !is_waived(kDroppedAtomic);
}

void check_fine_grained_atomic(uint64_t address, AtomicKind kind, bool is_remote,
                               std::string_view place) {
  if (is_remote || kind == AtomicKind::kFloat) {
    throw Fault{Fault::Kind::kUnsupported,
                fmt::format("used {} at {:#x}, in {}",
                            kind == AtomicKind::kFloat ? "a floating-point atomic instruction"
                                                       : "an atomic instruction that PCIe lacks",
                            address, place),
                &kDroppedAtomic, address};
  }
}

void announce(const Fault& fault) {
  if (fault.rule != nullptr) {
    broken(*fault.rule, "{}", fault.what);
  }
  if (fault.kind == Fault::Kind::kUnsupported) {
    stop(fault.what);
  }
  say(fault.what);
}

}  // namespace gantry::sim::hsa
