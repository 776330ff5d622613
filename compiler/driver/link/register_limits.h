// Limits the registers of a kernel for NVIDIA to those that it would have had in CUDA.
//
// ptxas gives a kernel the registers that its values need, and so fewer threads fit on the device.
// Told to do with fewer, it keeps the values that are seldom used in memory, as CUDA does with its
// parameters. A limit stands only where ptxas then spills no more than those.
#pragma once

#include "compiler/driver/link/spill_report.h"
#include "compiler/passes/job.h"

namespace gantry::cc {

class RegisterLimits {
 public:
  // `unlimited` is of the PTX as the passes wrote it.
  RegisterLimits(const passes::HeldParameters& held, const SpillReport& unlimited,
                 std::string_view chip);

  bool empty() const { return limits_.empty(); }
  std::string applied_to(std::string ptx) const;
  // Raises or drops each limit that has made its kernel spill too much. False if there was none.
  bool relax(const SpillReport& limited);

 private:
  struct Limit {
    uint32_t registers;
    uint32_t registers_without;
    uint32_t most_spill_bytes;
  };

  void drop_useless();

  std::map<std::string, Limit> limits_;
};

}  // namespace gantry::cc
