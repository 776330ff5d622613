// The registers of a move that adds M0 to their numbers.
#pragma once

#include "simulators/hsa/isa/opcode.h"
#include "simulators/hsa/isa/wave.h"

namespace gantry::sim::hsa {

// The variants of such an opcode.
constexpr u32 kRelativeDestination = 1;
constexpr u32 kRelativeSource = 2;
constexpr u32 kRelativeApart = 4;  // each has ten bits of M0, the destination those from 16 on

// The destination, then the source. They may lie past the last register.
inline std::array<u64, 2> relative_indices(const Wave& wave, const Instruction& instruction) {
  u32 variant = instruction.opcode->variant;
  u64 m0 = wave.scalar[kM0];
  u64 destination = instruction.operands[0].index;
  u64 source = instruction.operands[1].index;
  if (variant == kRelativeApart) {
    return {destination + (m0 >> 16 & 0x3ff), source + (m0 & 0x3ff)};
  }
  return {destination + ((variant & kRelativeDestination) != 0 ? m0 : 0),
          source + ((variant & kRelativeSource) != 0 ? m0 : 0)};
}

}  // namespace gantry::sim::hsa
