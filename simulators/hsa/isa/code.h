// The machine code of a loaded code object, decoded once for each address that is reached.
// Any thread may fetch from it.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "simulators/hsa/isa/disassembler.h"
#include "simulators/hsa/isa/instruction.h"

namespace gantry::sim::hsa {

class Code {
 public:
  // `bytes` are at the device address `begin`, and must outlive this. `functions` holds the names
  // of functions by their first address.
  Code(const Chip& chip, uint64_t begin, Bytes bytes, std::map<uint64_t, std::string> functions);

  // Throws a Fault if there is no instruction at `pc`.
  const Instruction& fetch(uint64_t pc) {
    uint64_t index = std::rotr(pc - begin_, 2);  // huge unless aligned
    const Instruction* known =
        index < decoded_.size() ? decoded_[index].load(std::memory_order_acquire) : nullptr;
    return known != nullptr ? *known : decode(pc);
  }

  // Such as "main+0x1c".
  std::string describe(uint64_t pc) const;

 private:
  const Instruction& decode(uint64_t pc);

  const Disassembler& disassembler_;
  uint64_t begin_;
  Bytes bytes_;
  std::map<uint64_t, std::string> functions_;
  std::vector<std::atomic<const Instruction*>> decoded_;  // one for each dword
  std::mutex mutex_;
  std::deque<Instruction> instructions_;
};

}  // namespace gantry::sim::hsa
