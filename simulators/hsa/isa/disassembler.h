// LLVM's disassembler, through its C interface.
//
// libLLVM is opened at run time, and one that the process has already loaded is preferred: opening
// it takes longer than most kernels run.
#pragma once

#include <optional>
#include <string>

#include "simulators/hsa/chip.h"
#include "support/bytes.h"

namespace gantry::sim::hsa {

class Disassembler {
 public:
  struct Line {
    std::string text;
    size_t size;
  };

  using Function = size_t (*)(void* context, const std::byte* bytes, uint64_t size, uint64_t pc,
                              char* text, size_t text_size);

  // Never destroyed. Call it on one of the program's own threads: it may take the dynamic loader's
  // lock, which a program holds while a library's constructor waits for a kernel.
  static const Disassembler& for_chip(const Chip& chip);

  // The first instruction of `code`; empty if there is none. Any thread may call it. On gfx11 a
  // mask is spelled as its first register, whatever the size of the wave.
  std::optional<Line> read(Bytes code) const;

 private:
  Disassembler(Function disassemble, void* context)
      : disassemble_(disassemble), context_(context) {}

  Function disassemble_;
  void* context_;
};

}  // namespace gantry::sim::hsa
