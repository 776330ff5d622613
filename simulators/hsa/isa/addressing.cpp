#include "simulators/hsa/isa/addressing.h"

#include "simulators/hsa/isa/fault.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint32_t kDescriptorAddsLane = 1U << 23;

bool is_uniform(const Row& row, LaneMask lanes) {
  uint32_t first = row[std::countr_zero(lanes)];
  uint32_t differences = 0;
  if (lanes == kAllLanes) {
    for (uint32_t value : row) {
      differences |= value ^ first;
    }
  } else if (lanes == kLowLanes) {
    for (unsigned lane = 0; lane < kHalfLanes; ++lane) {
      differences |= row[lane] ^ first;
    }
  } else {
    for_each_lane(lanes, [&](unsigned lane) { differences |= row[lane] ^ first; });
  }
  return differences == 0;
}

// Each lane's address is `base` plus its value of `operand`, which has 0, 1 or 2 registers.
void add_lane_values(const Wave& wave, const Operand& operand, uint64_t base,
                     LaneAddresses& found) {
  static constexpr Row kZeros{};
  LaneMask lanes = wave.exec();
  const Row& low = operand.count > 0 ? wave.vector[operand.index] : kZeros;
  const Row& high = operand.count > 1 ? wave.vector[operand.index + 1] : kZeros;
  auto address_of = [&](unsigned lane) { return base + (low[lane] | uint64_t{high[lane]} << 32); };
  found.uniform = operand.count == 0 ||
                  (is_uniform(low, lanes) && (operand.count == 1 || is_uniform(high, lanes)));
  if (found.uniform) {
    found.address[0] = address_of(std::countr_zero(lanes));
    return;
  }
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    found.address[lane] = address_of(lane);
  }
}

// Kernels move their scratch base in units of the whole wave.
uint64_t private_address_of(const Wave& wave, uint64_t wave_address) {
  return (wave_address - wave.scratch.base()) / wave.size;
}

void check_flat_scratch(const Wave& wave) {
  if (wave.pair(kFlatScratch) != wave.scratch.base()) {
    throw Fault{Fault::Kind::kApertureViolation, "used private memory before setting flat_scratch"};
  }
}

void sort_by_aperture(const Wave& wave, LaneAddresses& found) {
  auto sort = [&](uint64_t address, LaneMask lanes) {
    uint64_t window = address >> 32 << 32;
    found.lds |= window == kSharedAperture ? lanes : 0;
    found.scratch |= window == kPrivateAperture ? lanes : 0;
  };
  if (found.uniform) {
    sort(found.address[0], wave.exec());
  } else {
    uint64_t any_bits = 0;
    for (uint64_t address : std::span(found.address).first(wave.size)) {
      any_bits |= address;
    }
    if (any_bits >= kSharedAperture) {
      for_each_lane(wave.exec(),
                    [&](unsigned lane) { sort(found.address[lane], LaneMask{1} << lane); });
    }
  }
  found.global = wave.exec() & ~(found.lds | found.scratch);
  if (found.scratch != 0) {
    check_flat_scratch(wave);
  }
}

void find_in_buffer(const Wave& wave, const MemoryOperands& operands, int32_t offset,
                    LaneAddresses& found) {
  unsigned descriptor = operands.base[0].index;
  uint64_t base = (wave.pair(descriptor) & 0xffff'ffff'ffff) + wave.read_32(operands.base[1]);
  if ((wave.scalar[descriptor + 3] & kDescriptorAddsLane) != 0) {
    add_lane_values(wave, *operands.address, private_address_of(wave, base) + offset, found);
    found.scratch = wave.exec();
    return;
  }
  add_lane_values(wave, *operands.address, base + offset, found);
  for_each_lane(wave.exec(), [&](unsigned lane) {
    bool inside = found.of(lane) - base < wave.scalar[descriptor + 2];
    found.global |= LaneMask{inside} << lane;
  });
}

}  // namespace

MemoryOperands::MemoryOperands(const Instruction& instruction, Family family, bool has_result,
                               unsigned data_count) {
  const Operand* next = instruction.operands.data();
  if (family == Family::kBuffer) {
    // One operand serves as both the data and the result.
    result = has_result ? next : nullptr;
    data = data_count != 0 ? next : nullptr;
    address = next + 1;
    base = next + 2;
    return;
  }
  result = has_result ? next++ : nullptr;
  address = next++;
  data = data_count != 0 ? next : nullptr;
  base = next + data_count;
}

void find_addresses(const Wave& wave, Family family, const MemoryOperands& operands, int32_t offset,
                    LaneAddresses& found) {
  switch (family) {
    case Family::kFlat:
      add_lane_values(wave, *operands.address, offset, found);
      sort_by_aperture(wave, found);
      break;
    case Family::kGlobal:
      add_lane_values(wave, *operands.address, wave.read_64(*operands.base) + offset, found);
      found.global = wave.exec();
      break;
    case Family::kScratch:
      check_flat_scratch(wave);
      add_lane_values(wave, *operands.address, wave.read_32(*operands.base) + offset, found);
      found.scratch = wave.exec();
      break;
    case Family::kBuffer:
      find_in_buffer(wave, operands, offset, found);
      break;
    case Family::kLds:
      add_lane_values(wave, *operands.address, offset, found);
      found.lds = wave.exec();
      break;
  }
}

}  // namespace gantry::sim::hsa
