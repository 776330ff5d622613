#include "simulators/hsa/isa/code.h"

#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/isa/parser.h"

namespace gantry::sim::hsa {

Code::Code(const Chip& chip, uint64_t begin, Bytes bytes, std::map<uint64_t, std::string> functions)
    : disassembler_(Disassembler::for_chip(chip)),
      begin_(begin),
      bytes_(bytes),
      functions_(std::move(functions)),
      decoded_(bytes.size() / 4) {}

const Instruction& Code::decode(uint64_t pc) {
  uint64_t offset = pc - begin_;
  if (offset % 4 != 0 || offset / 4 >= decoded_.size()) {
    throw Fault{Fault::Kind::kPageFault,
                fmt::format("jumped to {:#x}, which is not in its code object", pc), nullptr, pc};
  }
  std::optional<Disassembler::Line> line = disassembler_.read(bytes_.subspan(offset));
  if (!line) {
    throw Fault{Fault::Kind::kIllegalInstruction, "reached bytes that are not an instruction"};
  }
  uint16_t immediate = read_at<uint16_t>(bytes_, offset).value_or(0);
  std::lock_guard lock(mutex_);
  instructions_.push_back(parse_instruction(std::move(line->text), line->size, immediate));
  decoded_[offset / 4].store(&instructions_.back(), std::memory_order_release);
  return instructions_.back();
}

std::string Code::describe(uint64_t pc) const {
  auto after = functions_.upper_bound(pc);
  if (after == functions_.begin() || pc - begin_ >= bytes_.size()) {
    return fmt::format("{:#x}", pc);
  }
  const auto& [start, name] = *std::prev(after);
  return fmt::format("{}+{:#x}", name, pc - start);
}

}  // namespace gantry::sim::hsa
