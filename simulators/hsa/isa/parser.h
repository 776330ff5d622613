// Turns a line of LLVM's assembly text into an Instruction.
#pragma once

#include <string>

#include "simulators/hsa/isa/instruction.h"

namespace gantry::sim::hsa {

// Never fails: an instruction that is not simulated, in any part, throws a Fault when it is run.
// `immediate` is the low 16 bits of the encoding, which the text spells in too many ways.
Instruction parse_instruction(std::string text, uint8_t size, uint16_t immediate);

}  // namespace gantry::sim::hsa
