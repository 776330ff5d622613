// What ends a kernel early. The interpreter throws it, and the queue that ran the kernel catches
// it: checking a status after each lane's access would cost more than the access.
#pragma once

#include <cstdint>
#include <string>

#include "simulators/common/report.h"

namespace gantry::sim::hsa {

struct Fault {
  // What real hardware would report.
  enum class Kind { kTrap, kIllegalInstruction, kApertureViolation, kPageFault, kUnsupported };

  Kind kind;
  std::string what;
  const Rule* rule = nullptr;  // stops the program instead, unless it is waived
  uint64_t address = 0;
};

}  // namespace gantry::sim::hsa
