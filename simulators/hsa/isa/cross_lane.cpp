// Instructions that move values between lanes, or between registers without arithmetic.
#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/isa/opcode.h"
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
      source.is_vector() ? wave.vector[source.index][lane % kLanes] : wave.read_32(source);
}

void read_lane(Wave& wave, const Instruction& instruction) {
  move_lane_to_scalar(wave, instruction, wave.read_32(instruction.operands[2]));
}

void read_first_lane(Wave& wave, const Instruction& instruction) {
  move_lane_to_scalar(wave, instruction, std::countr_zero(wave.exec()));
}

void write_lane(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  wave.vector[operands[0].index][wave.read_32(operands[2]) % kLanes] = wave.read_32(operands[1]);
}

void swap_registers(Wave& wave, const Instruction& instruction) {
  Row& first = wave.vector[instruction.operands[0].index];
  Row& second = wave.vector[instruction.operands[1].index];
  for_each_lane(wave.exec(), [&](unsigned lane) { std::swap(first[lane], second[lane]); });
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

unsigned addressed_lane(const Wave& wave, const Instruction& instruction, unsigned lane) {
  return (wave.vector[instruction.operands[1].index][lane] + instruction.offset) / 4 % kLanes;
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
  t.add("v_pk_mov_b32", move_pair);
  t.add("ds_bpermute_b32", permute_backward);
  t.add("ds_permute_b32", permute_forward);
  t.add("ds_swizzle_b32", swizzle);
}

}  // namespace gantry::sim::hsa
