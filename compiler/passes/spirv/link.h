// The whole link: a program's unoptimised IR and the device runtime in, one SPIR-V module out.
#pragma once

#include <string>
#include <vector>

#include "support/status.h"

namespace gantry::spirv {

struct Job {
  std::vector<std::string> objects;
  std::string runtime;
  std::string output;
  std::vector<std::string> llvm_options;
  bool emit_llvm = false;  // write what the back end would be given
};

// Call it once. If LLVM itself fails, this reports that and ends the process.
Status link(const Job& job);

}  // namespace gantry::spirv
