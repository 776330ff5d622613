// Gives NVIDIA's kernels the device runtime's printf, which waits where the driver's loses text.
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"
#include "device/interface/records.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// What clang turns a call of printf into.
constexpr const char* kDriversPrintf = "vprintf";

// Takes nothing else from the runtime. For a chip that is too old for it the job names none, and
// the driver's printf stays.
Status link_printf(Unit& unit) {
  Module& module = *unit.module;
  const Function* wanted = module.getFunction(kDriversPrintf);
  if (wanted == nullptr || !wanted->isDeclaration() || unit.job.runtime.empty()) {
    return {};
  }
  GANTRY_ASSIGN(std::unique_ptr<Module> runtime, read_runtime(unit.job, module.getContext()));
  GANTRY_TRY(to_status(runtime->materializeAll()));
  // The runtime's flags would override the options that the module was compiled with.
  if (NamedMDNode* flags = runtime->getModuleFlagsMetadata()) {
    flags->eraseFromParent();
  }
  // An internal function answers no call of the module's, so malloc stays the driver's.
  removeFromUsedLists(*runtime, [](Constant*) { return true; });
  internalizeModule(*runtime, [](const GlobalValue& symbol) {
    return symbol.getName() == kDriversPrintf || symbol.getName() == device::kEnvironmentSymbol;
  });
  GANTRY_TRY(link_into(module, std::move(runtime), Linker::LinkOnlyNeeded));
  // The plugin takes the old name in an image to mean that the driver has text to write.
  Function* linked = module.getFunction(kDriversPrintf);
  linked->setLinkage(GlobalValue::InternalLinkage);
  linked->setName("__gantry_printf");
  return {};
}
GANTRY_PASS("link-printf", link_printf);

}  // namespace
}  // namespace gantry::passes
