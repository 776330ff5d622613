// Reads the words of LLVM's assembly text that stand for registers and numbers.
#pragma once

#include <optional>
#include <string_view>

#include "simulators/hsa/isa/instruction.h"

namespace gantry::sim::hsa {

// Decimal or 0x hexadecimal, with or without a minus sign.
std::optional<int64_t> parse_integer(std::string_view word);

// Empty if `word` is not a register or half of one, a constant, `null` or `off`.
std::optional<Operand> parse_operand(std::string_view word);

Operand integer_operand(int64_t value);

}  // namespace gantry::sim::hsa
