// The kernels and variables that an image defines, by the linker's names. Its bytes may be
// anything.
#pragma once

#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

// Each list is sorted.
struct ImageNames {
  // A CPU image does not tell its kernels from its other functions. A native binary for Intel GPUs
  // gives no names.
  static Result<ImageNames> read(Bytes image);

  std::vector<std::string> kernels;
  std::vector<std::string> variables;
  std::vector<std::string> read_only;  // the variables that a write would crash on
};

}  // namespace gantry
