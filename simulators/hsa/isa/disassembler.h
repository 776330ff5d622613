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

  // Never destroyed. Call it on one of the program's own threads: it may take the dynamic loader's
  // lock, which a program holds while a library's constructor waits for a kernel.
  static const Disassembler& for_chip(const Chip& chip);

  // The first instruction of `code`; empty if there is none. Any thread may call it.
  std::optional<Line> read(Bytes code) const;

 private:
  explicit Disassembler(void* context) : context_(context) {}

  void* context_;
};

}  // namespace gantry::sim::hsa
