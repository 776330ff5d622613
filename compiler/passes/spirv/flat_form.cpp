// Brings the program, and later the device runtime, into the flat form that spirv.h describes.
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>

#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

std::unique_ptr<Module> flat_form_of(Module& module) {
  StripDebugInfo(module);
  std::unique_ptr<Module> flat = flatten_address_spaces(module);
  lower_variadic_calls(*flat);
  prepare_functions(*flat);
  return flat;
}

Status flatten(Unit& unit) {
  if (const Triple& triple = unit.module->getTargetTriple(); !triple.isSPIRV()) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the code is for {}, not for spirv64", triple.str());
  }
  unit.module = flat_form_of(*unit.module);
  return {};
}
GANTRY_PASS("flatten", flatten);

Status link_flat_runtime(Unit& unit) {
  GANTRY_ASSIGN(const std::unique_ptr<Module> runtime,
                read_runtime(unit.job, unit.module->getContext()));
  GANTRY_TRY(to_status(runtime->materializeAll()));
  for (Function& function : *runtime) {
    if (!function.isDeclaration()) {
      function.addFnAttr(kRuntimeAttribute);
    }
  }
  return link_into(*unit.module, flat_form_of(*runtime), Linker::LinkOnlyNeeded);
}
GANTRY_PASS("link-flat-runtime", link_flat_runtime);

}  // namespace
}  // namespace gantry::passes
