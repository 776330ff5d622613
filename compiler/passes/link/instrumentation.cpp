// Adds the instrumentation that the compiler's own passes would have added.
#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The front end marks each function that a sanitizer is to watch, and each place to be counted.
Status instrument(Unit& unit) {
  Module& module = *unit.module;
  if (!calls_named(module, "llvm.instrprof.").empty()) {
    GANTRY_TRY(run_llvm_passes(module, "instrprof", &unit.job));
  }
  for (auto [mark, passes] : {std::pair{Attribute::SanitizeAddress, "asan"},
                              {Attribute::SanitizeThread, "tsan-module,function(tsan)"},
                              {Attribute::SanitizeMemory, "msan"}}) {
    if (unit.job.vendor == kHost &&
        any_of(module, [&](const Function& function) { return function.hasFnAttribute(mark); })) {
      GANTRY_TRY(run_llvm_passes(module, passes, &unit.job));
    }
  }
  return {};
}
GANTRY_PASS("instrument", instrument);

}  // namespace
}  // namespace gantry::passes
