#include "simulators/hsa/isa/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "simulators/common/options.h"
#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/isa/opcode.h"
#include "simulators/hsa/isa/operand_parser.h"
#include "simulators/hsa/isa/vector_unit.h"

namespace gantry::sim::hsa {
namespace {

constexpr std::string_view kDualPrefix = "v_dual_";
constexpr std::string_view kDualSeparator = " :: ";

// Splits at the spaces and commas that are outside brackets.
std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  int depth = 0;
  size_t begin = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    char next = at < text.size() ? text[at] : ' ';
    depth += int{next == '(' || next == '['} - int{next == ')' || next == ']'};
    if (depth == 0 && (next == ' ' || next == ',')) {
      if (at > begin) {
        words.push_back(text.substr(begin, at - begin));
      }
      begin = at + 1;
    }
  }
  return words;
}

std::string without_encoding(std::string_view mnemonic) {
  for (std::string_view suffix : {"_sdwa", "_dpp", "_e32", "_e64"}) {
    if (mnemonic.ends_with(suffix)) {
      mnemonic.remove_suffix(suffix.size());
    }
  }
  return std::string(mnemonic);
}

// Packs a list such as [1,0,1] into `width` bits for each element, the first lowest.
unsigned pack_list(std::string_view list, unsigned width) {
  unsigned packed = 0;
  unsigned shift = 0;
  for (const std::string& element : split_list(list.substr(1, list.size() - 2))) {
    packed |= parse_number(element).value_or(0) << shift;
    shift += width;
  }
  return packed;
}

Field parse_field(std::string_view name) {
  auto part = static_cast<uint8_t>(name.back() - '0');
  if (name.starts_with("BYTE_")) {
    return {static_cast<uint8_t>(part * 8), 8};
  }
  if (name.starts_with("WORD_")) {
    return part == 0 ? kLowHalf : kHighHalf;
  }
  return {};
}

// The lane that `lane` reads under a DPP control. Empty if `control` is not one.
std::optional<int> dpp_source(std::string_view control, int amount, int lane) {
  constexpr int8_t kNone = LaneShuffle::kNoLane;
  int row = lane & ~15;
  int column = lane & 15;
  const std::array<std::pair<std::string_view, int>, 15> sources{{
      {"quad_perm", (lane & ~3) | (amount >> (lane % 4 * 2) & 3)},
      {"row_shl", column + amount < 16 ? lane + amount : kNone},
      {"row_shr", column >= amount ? lane - amount : kNone},
      {"row_ror", row | ((column - amount) & 15)},
      {"wave_shl", lane < 63 ? lane + 1 : kNone},
      {"wave_shr", lane > 0 ? lane - 1 : kNone},
      {"wave_rol", (lane + 1) & 63},
      {"wave_ror", (lane - 1) & 63},
      {"row_mirror", lane ^ 15},
      {"row_half_mirror", lane ^ 7},
      {"row_bcast", lane <= amount ? kNone : (amount == 15 ? row - 1 : 31)},
      {"row_newbcast", row | (amount & 15)},
      {"row_share", row | (amount & 15)},
      {"row_xmask", lane ^ (amount & 15)},
      {"dpp8", (lane & ~7) | (amount >> (lane % 8 * 3) & 7)},
  }};
  for (auto [name, source] : sources) {
    if (name == control) {
      return source;
    }
  }
  return std::nullopt;
}

class Parser {
 public:
  explicit Parser(Instruction& instruction) : out_(instruction) {}

  // False if any part of the text is not simulated.
  bool parse() {
    std::vector<std::string_view> words = split_words(out_.text);
    if (words.empty() || !find_opcode(words)) {
      return false;
    }
    if (opcode().has(kNoOperands)) {
      return true;
    }
    out_.op_sel_hi = opcode().has(kPacked) ? 0b111 : 0;
    if (!std::all_of(words.begin() + 1, words.end(), [&](auto word) { return parse_word(word); })) {
      return false;
    }
    add_implied_operands();
    return opcode().result == Type::kNone ? out_.shuffle == nullptr : apply_op_sel();
  }

 private:
  const Opcode& opcode() const { return *out_.opcode; }
  Operand& destination() { return out_.operands[0]; }
  Operand& source(size_t index) {
    return out_.operands[index + (opcode().has(kHasCarryOut) ? 2 : 1)];
  }

  bool find_opcode(const std::vector<std::string_view>& words) {
    std::string mnemonic = without_encoding(words[0]);
    out_.opcode = OpcodeTable::get().find(mnemonic);
    if (out_.opcode != nullptr && std::ranges::count(words, "clamp") != 0) {
      Type result = opcode().result;
      if (result != Type::kHalf && result != Type::kFloat && result != Type::kDouble) {
        out_.opcode = OpcodeTable::get().find(mnemonic + " clamp");
      }
    }
    return out_.opcode != nullptr;
  }

  bool parse_word(std::string_view word) {
    if (std::optional<Operand> operand = parse_operand(word)) {
      // The last place is kept for an implied operand.
      if (out_.operand_count + 1U == out_.operands.size()) {
        return false;
      }
      out_.operands[out_.operand_count++] = *operand;
      return true;
    }
    // These are read from the encoding.
    if (word.starts_with("hwreg(") || word.starts_with("gpr_idx(") ||
        word.starts_with("sendmsg(") || word.starts_with("offset:swizzle(")) {
      return true;
    }
    size_t colon = std::min(word.find(':'), word.size());
    std::string_view name = word.substr(0, colon);
    std::string_view value = word.substr(std::min(colon + 1, word.size()));
    return parse_memory_modifier(name, value) || parse_arithmetic_modifier(name, value) ||
           parse_sdwa_modifier(name, value) || parse_dpp_modifier(name, value);
  }

  bool parse_memory_modifier(std::string_view name, std::string_view value) {
    if (name == "offset" || name == "offset0") {
      out_.offset = parse_integer(value).value_or(0);
    } else if (name == "offset1") {
      out_.second_offset = parse_integer(value).value_or(0);
    } else if (name == "glc" || name == "sc0") {
      out_.coherent = true;
      out_.returns_old = true;
    } else if (name == "sc1" || name == "scc") {
      out_.coherent = true;
    } else {
      return name == "slc" || name == "dlc" || name == "nt" || name == "offen";
    }
    return true;
  }

  bool parse_arithmetic_modifier(std::string_view name, std::string_view value) {
    if (name == "clamp") {
      out_.clamp = true;
    } else if (name == "mul" || name == "div") {
      auto factor = static_cast<float>(parse_integer(value).value_or(1));
      out_.output_scale = name == "mul" ? factor : 1 / factor;
    } else if (name == "op_sel") {
      out_.op_sel = pack_list(value, 1);
    } else if (name == "op_sel_hi") {
      out_.op_sel_hi = pack_list(value, 1);
    } else if (name == "neg_lo") {
      out_.neg_lo = pack_list(value, 1);
    } else if (name == "neg_hi") {
      out_.neg_hi = pack_list(value, 1);
    } else {
      return false;
    }
    return true;
  }

  bool parse_sdwa_modifier(std::string_view name, std::string_view value) {
    if (name == "dst_sel") {
      destination().field = parse_field(value);
    } else if (name == "src0_sel" || name == "src1_sel") {
      source(name[3] - '0').field = parse_field(value);
    } else if (name == "dst_unused" && value == "UNUSED_SEXT") {
      out_.unused = Unused::kSignExtend;
    } else if (name == "dst_unused" && value == "UNUSED_PAD") {
      out_.unused = Unused::kZero;
    } else {
      return name == "dst_unused";
    }
    return true;
  }

  bool parse_dpp_modifier(std::string_view name, std::string_view value) {
    int amount = value.starts_with('[') ? pack_list(value, name == "dpp8" ? 3 : 2)
                                        : parse_integer(value).value_or(0);
    if (out_.shuffle == nullptr) {
      out_.shuffle = std::make_unique<LaneShuffle>();
    }
    LaneShuffle& shuffle = *out_.shuffle;
    if (name == "bound_ctrl") {
      shuffle.missing_reads_zero = true;
      return true;
    }
    if (name == "fi") {
      shuffle.reads_inactive = amount != 0;
      return true;
    }
    shuffle.missing_reads_zero |= name == "dpp8";
    for (int lane = 0; lane < int{kLanes}; ++lane) {
      if (name == "row_mask" || name == "bank_mask") {
        int group = name == "row_mask" ? lane / 16 : lane / 4 % 4;
        shuffle.written &= ~(LaneMask{(amount >> group & 1) == 0} << lane);
      } else if (std::optional<int> from = dpp_source(name, amount, lane)) {
        shuffle.source[lane] = static_cast<int8_t>(*from);
      } else {
        return false;
      }
    }
    return true;
  }

  void add_implied_operands() {
    if (opcode().has(kSignedShort)) {
      out_.operands[1] = integer_operand(static_cast<int16_t>(out_.immediate));
    }
    if (opcode().has(kAccumulates)) {
      out_.operands[out_.operand_count++] = destination();
    }
    // On gfx11, v_cmpx writes EXEC alone.
    if (opcode().has(kWritesExec) && out_.operand_count == 2) {
      out_.operands = {kNullOperand, out_.operands[0], out_.operands[1]};
      ++out_.operand_count;
    }
  }

  // Outside packed instructions, op_sel picks halves as SDWA does. gfx11 also spells them in
  // the names of vector registers, and then the name decides.
  bool apply_op_sel() {
    if (opcode().has(kPacked)) {
      return true;
    }
    size_t sources = opcode().sources.size() - std::ranges::count(opcode().sources, Type::kNone);
    for (size_t index = 0; index < sources; ++index) {
      bool high = (out_.op_sel >> index & 1) != 0;
      if (opcode().has(kMixed) && (out_.op_sel_hi >> index & 1) != 0) {
        source(index).widen_half = true;
        source(index).field = high ? kHighHalf : kLowHalf;
      } else if (high && !opcode().has(kMixed) && source(index).field.is_whole()) {
        source(index).field = kHighHalf;
      }
    }
    bool writes_high = opcode().has(kWritesHigh) || (out_.op_sel >> sources & 1) != 0;
    if (destination().field.is_whole() && (writes_high || opcode().has(kKeepsHalf))) {
      destination().field = writes_high ? kHighHalf : kLowHalf;
      out_.unused = Unused::kPreserve;
    }
    return (out_.neg_lo == 0 || opcode().has(kNegMeansSigned)) && out_.neg_hi == 0 &&
           (opcode().has(kMixed) || out_.op_sel_hi == 0);
  }

  Instruction& out_;
};

void refuse(Wave& /*wave*/, const Instruction& /*instruction*/) {
  throw Fault{Fault::Kind::kUnsupported, "reached an instruction that is not simulated"};
}

// "v_dual_NAME ..." does what "v_NAME ..." does.
Instruction parse_half(std::string_view text) {
  std::string single = fmt::format("v_{}{}", text.substr(kDualPrefix.size()),
                                   text.starts_with("v_dual_cndmask") ? ", vcc" : "");
  return parse_instruction(std::move(single), 0, 0);
}

}  // namespace

Instruction parse_instruction(std::string text, uint8_t size, uint16_t immediate) {
  Instruction instruction{.size = size, .immediate = immediate, .text = std::move(text)};
  std::string_view whole = instruction.text;
  if (size_t middle = whole.find(kDualSeparator); middle != std::string_view::npos) {
    instruction.halves.push_back(parse_half(whole.substr(0, middle)));
    instruction.halves.push_back(parse_half(whole.substr(middle + kDualSeparator.size())));
    instruction.run = run_dual;
  } else {
    instruction.run = Parser(instruction).parse() ? instruction.opcode->run : refuse;
  }
  return instruction;
}

}  // namespace gantry::sim::hsa
