// Instructions that move values between lanes, or between registers without arithmetic.
#include "simulators/hsa/isa/arithmetic.h"
#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/isa/opcode.h"
#include "simulators/hsa/isa/relative.h"
#include "simulators/hsa/isa/wave.h"

namespace gantry::sim::hsa {
namespace {

Row read_row(const Wave& wave, const Operand& operand) {
  if (operand.is_vector()) {
    return wave.vector[operand.index];
  }
  Row row;
  row.fill(wave.read_32(operand));
  return row;
}

void move_lane_to_scalar(Wave& wave, const Instruction& instruction, unsigned lane) {
  const Operand& source = instruction.operands[1];
  wave.scalar[instruction.operands[0].index] =
      source.is_vector() ? wave.vector[source.index][lane % wave.size] : wave.read_32(source);
}

void read_lane(Wave& wave, const Instruction& instruction) {
  move_lane_to_scalar(wave, instruction, wave.read_32(instruction.operands[2]));
}

void read_first_lane(Wave& wave, const Instruction& instruction) {
  move_lane_to_scalar(wave, instruction, std::countr_zero(wave.exec()));
}

void write_lane(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  wave.vector[operands[0].index][wave.read_32(operands[2]) % wave.size] = wave.read_32(operands[1]);
}

void swap_lanes(Row& first, Row& second, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) { std::swap(first[lane], second[lane]); });
}

void swap_registers(Wave& wave, const Instruction& instruction) {
  swap_lanes(wave.vector[instruction.operands[0].index], wave.vector[instruction.operands[1].index],
             wave.exec());
}

void swap_halves(Wave& wave, const Instruction& instruction) {
  auto half = [&](const Operand& operand, unsigned lane) {
    return reinterpret_cast<std::byte*>(&wave.vector[operand.index][lane]) +
           operand.field.shift / 8;
  };
  for_each_lane(wave.exec(), [&](unsigned lane) {
    std::byte* first = half(instruction.operands[0], lane);
    std::swap_ranges(first, first + sizeof(u16), half(instruction.operands[1], lane));
  });
}

// The compiler may index before it checks the range, so as on the hardware a source past the last
// register reads the first, and such a destination is not written.
void move_relative(Wave& wave, const Instruction& instruction) {
  auto [to, from] = relative_indices(wave, instruction);
  Operand source = instruction.operands[1];
  source.index = from < kFirstAccumulator || !source.is_vector() ? from : 0;
  if (to < kFirstAccumulator) {
    copy_lanes(wave.vector[to], read_row(wave, source), wave.exec());
  }
}

void swap_relative(Wave& wave, const Instruction& instruction) {
  auto [to, from] = relative_indices(wave, instruction);
  if (std::max(to, from) < kFirstAccumulator) {
    swap_lanes(wave.vector[to], wave.vector[from], wave.exec());
  }
}

void move_pair(Wave& wave, const Instruction& instruction) {
  auto half = [&](unsigned source) {
    const Operand& operand = instruction.operands[1 + source];
    return read_row(wave, (instruction.op_sel >> source & 1) != 0 ? upper_dword(operand) : operand);
  };
  Row low = half(0);
  Row high = half(1);
  copy_lanes(wave.vector[instruction.operands[0].index], low, wave.exec());
  copy_lanes(wave.vector[instruction.operands[0].index + 1], high, wave.exec());
}

// Each lane takes `data` from the lane that `source_of` names. An inactive lane gives 0.
template <class SourceOf>
void pull(Wave& wave, const Operand& destination, const Operand& data, SourceOf source_of) {
  LaneMask active = wave.exec();
  Row pulled{};
  for_each_lane(active, [&](unsigned lane) {
    unsigned source = source_of(lane) % kLanes;
    pulled[lane] = (active >> source & 1) != 0 ? wave.vector[data.index][source] : 0;
  });
  copy_lanes(wave.vector[destination.index], pulled, active);
}

// On gfx11 each half of a wave of 64 reaches only itself.
unsigned addressed_lane(const Wave& wave, const Instruction& instruction, unsigned lane) {
  unsigned reach = wave.chip->generation == Generation::kGfx11 ? kHalfLanes : kLanes;
  unsigned address = wave.vector[instruction.operands[1].index][lane] + instruction.offset;
  return lane - lane % reach + address / 4 % reach;
}

// Two scalars hold a source for each of a row's 16 lanes. The variant is 16 if the sources lie in
// the neighbouring row. op_sel holds what DPP calls `fi` and `bound_ctrl`.
void permute_rows(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  u64 columns = wave.read_32(operands[2]) | u64{wave.read_32(operands[3])} << 32;
  LaneMask readable = (instruction.op_sel & 1) != 0 ? kAllLanes : wave.exec();
  const Row from = wave.vector[operands[1].index];
  for_each_lane(wave.exec(), [&](unsigned lane) {
    unsigned source =
        ((lane & ~15U) ^ instruction.opcode->variant) | (columns >> lane % 16 * 4 & 15);
    bool found = (readable >> source & 1) != 0;
    if (found || (instruction.op_sel & 2) != 0) {
      wave.vector[operands[0].index][lane] = found ? from[source] : 0;
    }
  });
}

// It does nothing in a wave of 32.
void exchange_wave_halves(Wave& wave, const Instruction& instruction) {
  if (wave.size == kLanes) {
    Row exchanged = wave.vector[instruction.operands[1].index];
    std::ranges::rotate(exchanged, exchanged.begin() + kHalfLanes);
    copy_lanes(wave.vector[instruction.operands[0].index], exchanged, wave.exec());
  }
}

void permute_backward(Wave& wave, const Instruction& instruction) {
  pull(wave, instruction.operands[0], instruction.operands[2],
       [&](unsigned lane) { return addressed_lane(wave, instruction, lane); });
}

void permute_forward(Wave& wave, const Instruction& instruction) {
  Row pushed{};
  for_each_lane(wave.exec(), [&](unsigned lane) {
    pushed[addressed_lane(wave, instruction, lane)] =
        wave.vector[instruction.operands[2].index][lane];
  });
  copy_lanes(wave.vector[instruction.operands[0].index], pushed, wave.exec());
}

void swizzle(Wave& wave, const Instruction& instruction) {
  unsigned pattern = instruction.immediate;
  if (pattern >= 0xc000) {
    throw Fault{Fault::Kind::kUnsupported, "used a swizzle pattern that is not simulated"};
  }
  pull(wave, instruction.operands[0], instruction.operands[1], [&](unsigned lane) {
    bool within_quads = (pattern & 0x8000) != 0;
    if (within_quads) {
      return (lane & ~3U) | (pattern >> (lane % 4 * 2) & 3);
    }
    return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
  });
}

}  // namespace

void add_cross_lane(OpcodeTable& t) {
  t.add("v_readlane_b32", read_lane);
  t.add("v_readfirstlane_b32", read_first_lane);
  t.add("v_writelane_b32", write_lane);
  t.add("v_swap_b32", swap_registers);
  t.add("v_swap_b16", swap_halves);
  t.add("v_pk_mov_b32", move_pair);
  t.add("v_movreld_b32", move_relative, kPlain, kRelativeDestination);
  t.add("v_movrels_b32", move_relative, kPlain, kRelativeSource);
  t.add("v_movrelsd_b32", move_relative, kPlain, kRelativeDestination | kRelativeSource);
  t.add("v_movrelsd_2_b32", move_relative, kPlain, kRelativeApart);
  t.add("v_swaprel_b32", swap_relative, kPlain, kRelativeApart);
  t.add("v_permlane16_b32", permute_rows, kPlain, 0);
  t.add("v_permlanex16_b32", permute_rows, kPlain, 16);
  t.add("v_permlane64_b32", exchange_wave_halves);
  t.add("ds_bpermute_b32", permute_backward);
  t.add("ds_permute_b32", permute_forward);
  t.add("ds_swizzle_b32", swizzle);
}

}  // namespace gantry::sim::hsa
