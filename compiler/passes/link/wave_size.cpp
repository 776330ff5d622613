// On a Radeon the device runtime has waves of 32. It cannot serve waves of 64, whose halves do not
// reach each other with a shuffle, and LLVM would join functions of both sizes without a word.
#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

Status check_wave_size(Unit& unit) {
  GANTRY_ASSIGN(const bool is_radeon, chip_has(*unit.module, unit.job, "+gfx10-insts"));
  for (const Function& function : *unit.module) {
    if (is_radeon && !function.isDeclaration() &&
        function.getFnAttribute("target-features")
            .getValueAsString()
            .contains("+wavefrontsize64")) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "{} is compiled for waves of 64, and OpenMP on a {} has waves of 32; compile it "
                   "without -mwavefrontsize64",
                   describe(function), unit.job.chip);
    }
  }
  return {};
}
GANTRY_PASS("check-wave-size", check_wave_size);

}  // namespace
}  // namespace gantry::passes
