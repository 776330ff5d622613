// Walks the instructions of a SPIR-V module, whose bytes may be anything.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry::spirv {

// Points into the module.
class Instruction {
 public:
  explicit Instruction(Bytes words) : words_(words) {}

  uint32_t opcode() const { return word(0) & spv::OpCodeMask; }
  // The opcode's is word 0. Zero beyond the instruction's end.
  uint32_t word(size_t index) const {
    return read_at<uint32_t>(words_, index * sizeof(uint32_t)).value_or(0);
  }
  // The text that starts at that word.
  std::string_view text(size_t index) const {
    const std::string_view rest =
        as_text(words_.subspan(std::min(index * sizeof(uint32_t), words_.size())));
    return rest.substr(0, rest.find('\0'));
  }
  // The index of the word after the text that starts at that word.
  size_t after_text(size_t index) const {
    return index + text(index).size() / sizeof(uint32_t) + 1;
  }
  size_t word_count() const { return words_.size() / sizeof(uint32_t); }

 private:
  Bytes words_;
};

// Calls `visit(instruction)` for each. It may have done so for some before it finds damage.
template <class Visit>
Status for_each_instruction(Bytes module, Visit visit) {
  constexpr size_t kHeaderBytes = 5 * sizeof(uint32_t);
  if (read_at<uint32_t>(module, 0) != spv::MagicNumber) {
    return {GANTRY_ERROR_INVALID_IMAGE, "the image's module is not SPIR-V"};
  }
  size_t at = kHeaderBytes;
  do {
    const size_t bytes =
        (read_at<uint32_t>(module, at).value_or(0) >> spv::WordCountShift) * sizeof(uint32_t);
    const std::optional<Bytes> words = slice(module, at, bytes);
    if (!words || bytes == 0) {
      return {GANTRY_ERROR_INVALID_IMAGE, "the image's SPIR-V module is truncated or damaged"};
    }
    visit(Instruction(*words));
    at += bytes;
  } while (at < module.size());
  return {};
}

}  // namespace gantry::spirv
