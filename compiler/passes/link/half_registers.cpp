// For gfx11, LLVM 22 puts 16-bit values in halves of registers, and can then take a 32-bit value
// for such a half: unoptimised, a byte swap of 64 bits loses four of them. This gives each value a
// whole register, as LLVM 19 does.
#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

Status avoid_half_registers(Unit& unit) {
  GANTRY_ASSIGN(const bool has_halves, chip_has(*unit.module, unit.job, "+real-true16"));
  if (!has_halves) {
    return {};
  }
  for (Function& function : *unit.module) {
    if (!function.isDeclaration()) {
      const StringRef own = function.getFnAttribute("target-features").getValueAsString();
      function.addFnAttr("target-features",
                         (own + (own.empty() ? "" : ",") + "-real-true16").str());
    }
  }
  return {};
}
GANTRY_PASS("avoid-half-registers", avoid_half_registers);

}  // namespace
}  // namespace gantry::passes
