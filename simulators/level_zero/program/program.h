// A translated module's code, loaded into this process. It has no state: variables live in
// simulated memory. dlopen() would need a linker first, and a file that outlives the code.
#pragma once

#include "simulators/level_zero/abi.h"
#include "simulators/level_zero/memory/mapping.h"
#include "simulators/level_zero/memory/ranges.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry::sim::ze {

class Program {
 public:
  // `object` is what the translator wrote. A built-in that the simulator lacks stops the process.
  static Result<Program> load(Bytes object);

  const abi::Module& description() const { return *description_; }
  Range code() const {
    return {as_address(mapping_.data()), as_address(mapping_.data()) + mapping_.size()};
  }

 private:
  Mapping mapping_;
  const abi::Module* description_ = nullptr;
};

}  // namespace gantry::sim::ze
