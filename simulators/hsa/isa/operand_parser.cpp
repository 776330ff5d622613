#include "simulators/hsa/isa/operand_parser.h"

#include <charconv>

#include "simulators/common/options.h"
#include "simulators/hsa/isa/arithmetic.h"

namespace gantry::sim::hsa {
namespace {

using Kind = Operand::Kind;

struct Registers {
  std::string_view name;
  Kind kind;
  uint16_t first;
  uint16_t count;
};

constexpr std::array<Registers, 4> kNumberedRegisters{{
    {"v", Kind::kVector, 0, kFirstAccumulator},
    {"a", Kind::kVector, kFirstAccumulator, kVectorRegisters - kFirstAccumulator},
    {"s", Kind::kScalar, 0, kVcc},
    {"ttmp", Kind::kScalar, 108, 16},
}};

constexpr std::array<Registers, 5> kNamedRegisters{{
    {"vcc", Kind::kScalar, kVcc, 2},
    {"exec", Kind::kScalar, kExec, 2},
    {"flat_scratch", Kind::kScalar, kFlatScratch, 2},
    {"xnack_mask", Kind::kScalar, kXnackMask, 2},
    {"m0", Kind::kScalar, kM0, 1},
}};

constexpr std::array<std::pair<std::string_view, u64>, 4> kApertures{{
    {"src_shared_base", kSharedAperture},
    {"src_shared_limit", kSharedAperture + UINT32_MAX},
    {"src_private_base", kPrivateAperture},
    {"src_private_limit", kPrivateAperture + UINT32_MAX},
}};

// Strips `before` and `after` from `word` if it has both.
bool unwrap(std::string_view& word, std::string_view before, std::string_view after) {
  if (word.size() <= before.size() + after.size() || !word.starts_with(before) ||
      !word.ends_with(after)) {
    return false;
  }
  word = word.substr(before.size(), word.size() - before.size() - after.size());
  return true;
}

Operand register_operand(const Registers& file, unsigned offset, unsigned count) {
  return {file.kind, static_cast<uint16_t>(file.first + offset), static_cast<uint8_t>(count)};
}

std::optional<Operand> parse_register(std::string_view word) {
  for (const Registers& file : kNumberedRegisters) {
    std::string_view numbers = word;
    if (!unwrap(numbers, file.name, "")) {
      continue;
    }
    unwrap(numbers, "[", "]");
    size_t colon = numbers.find(':');
    std::optional<u64> first = parse_number(numbers.substr(0, colon));
    std::optional<u64> last =
        colon == std::string_view::npos ? first : parse_number(numbers.substr(colon + 1));
    if (first && last && *first <= *last && *last < file.count) {
      return register_operand(file, *first, *last - *first + 1);
    }
  }
  for (const Registers& file : kNamedRegisters) {
    if (word == file.name) {
      return register_operand(file, 0, file.count);
    }
    std::string_view half = word;
    if (unwrap(half, file.name, "") && (half == "_lo" || half == "_hi")) {
      return register_operand(file, half == "_hi" ? 1 : 0, 1);
    }
  }
  return std::nullopt;
}

std::optional<Operand> parse_constant(std::string_view word) {
  if (std::optional<i64> integer = parse_integer(word)) {
    // The text gives inline constants in decimal, and the dword after the instruction in hex.
    Operand operand = integer_operand(*integer);
    if (word.starts_with("0x") && operand.as_64 <= UINT32_MAX) {
      operand.kind = Kind::kLiteral;
    }
    return operand;
  }
  double real = 0;
  if (auto [end, failure] = std::from_chars(word.begin(), word.end(), real);
      failure == std::errc() && end == word.end()) {
    return Operand{.kind = Kind::kInline,
                   .as_half = to_bits(static_cast<Half>(real)),
                   .as_32 = to_bits(static_cast<float>(real)),
                   .as_64 = to_bits(real)};
  }
  for (auto [name, address] : kApertures) {
    if (word == name) {
      return integer_operand(address);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> parse_integer(std::string_view word) {
  bool negative = unwrap(word, "-", "");
  int base = unwrap(word, "0x", "") ? 16 : 10;
  std::optional<u64> magnitude = parse_number(word, base);
  if (!magnitude) {
    return std::nullopt;
  }
  return negative ? 0 - *magnitude : *magnitude;
}

Operand integer_operand(int64_t value) {
  auto low = static_cast<u32>(value);
  return {.kind = Kind::kInline, .as_half = low, .as_32 = low, .as_64 = static_cast<u64>(value)};
}

std::optional<Operand> parse_operand(std::string_view word) {
  if (word == "off") {
    return Operand{};
  }
  if (word == "null") {
    return kNullOperand;
  }
  if (std::optional<Operand> constant = parse_constant(word)) {
    return constant;
  }
  bool sign_extend = unwrap(word, "sext(", ")");
  bool negate = unwrap(word, "neg(", ")") || unwrap(word, "-", "");
  bool absolute = unwrap(word, "|", "|");
  unwrap(word, "lit(", ")");
  Field field = unwrap(word, "", ".l") ? kLowHalf : (unwrap(word, "", ".h") ? kHighHalf : Field{});
  std::optional<Operand> operand = parse_register(word);
  if (!operand) {
    operand = parse_constant(word);
  }
  if (operand) {
    operand->field = field;
    operand->sign_extend = sign_extend;
    operand->negate = negate;
    operand->absolute = absolute;
  }
  return operand;
}

}  // namespace gantry::sim::hsa
