// Adds the device runtime to a program for NVIDIA or AMD, and hides what nobody outside looks up.
#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The definitions that only the module's own code can refer to.
std::vector<GlobalValue*> unexported_symbols(Module& module, const Unit& unit) {
  SmallVector<GlobalValue*> listed;
  collectUsedGlobalVariables(module, listed, /*CompilerUsed=*/false);
  collectUsedGlobalVariables(module, listed, /*CompilerUsed=*/true);
  const SmallPtrSet<GlobalValue*, 32> used(from_range, listed);

  std::vector<GlobalValue*> found;
  for (GlobalValue& symbol : module.global_values()) {
    const bool is_for_host = !symbol.hasHiddenVisibility() && !symbol.canBeOmittedFromSymbolTable();
    const bool is_required = unit.job.keeps_all_symbols || used.contains(&symbol) ||
                             unit.required_symbols.contains(symbol.getName().str());
    if (!symbol.isDeclarationForLinker() && !symbol.hasLocalLinkage() &&
        !symbol.hasAppendingLinkage() && !is_for_host && !is_required) {
      found.push_back(&symbol);
    }
  }
  return found;
}

// A program that calls none of the runtime gets none of it, as if it came from an archive.
Status link_runtime(Unit& unit) {
  Module& program = *unit.module;
  GANTRY_ASSIGN(std::unique_ptr<Module> runtime, read_runtime(unit.job, program.getContext()));
  const bool is_needed = any_of(runtime->global_values(), [&](const GlobalValue& offered) {
    const GlobalValue* own = program.getNamedValue(offered.getName());
    return !offered.isDeclaration() && !offered.hasLocalLinkage() &&
           (own != nullptr ? own->isDeclarationForLinker()
                           : unit.required_symbols.contains(offered.getName().str()));
  });
  if (!is_needed) {
    return {};
  }
  // With this linkage a definition is read only if it is used, and yields to the program's own.
  for (GlobalValue* symbol : unexported_symbols(*runtime, unit)) {
    symbol->setLinkage(GlobalValue::LinkOnceAnyLinkage);
  }
  return link_into(program, std::move(runtime));
}
GANTRY_PASS("link-runtime", link_runtime);

// Leaves visible what the host may look up, and what the link's machine code refers to.
void internalize(Unit& unit) {
  for (GlobalValue* symbol : unexported_symbols(*unit.module, unit)) {
    symbol->setLinkage(GlobalValue::InternalLinkage);
  }
  // The optimiser would drop such a definition once it had inlined the last call.
  for (GlobalValue& symbol : unit.module->global_values()) {
    if (symbol.hasLinkOnceLinkage()) {
      symbol.setLinkage(GlobalValue::getWeakLinkage(symbol.hasLinkOnceODRLinkage()));
    }
  }
}
GANTRY_PASS("internalize", internalize);

// The same before the runtime is linked, so that no time is spent on what no kernel uses. A
// program's own `malloc`, for one, stays visible to the runtime.
Status internalize_program(Unit& unit) {
  GANTRY_ASSIGN(const std::unique_ptr<Module> runtime,
                read_runtime(unit.job, unit.module->getContext()));
  for (GlobalValue* symbol : unexported_symbols(*unit.module, unit)) {
    if (runtime->getNamedValue(symbol->getName()) == nullptr) {
      symbol->setLinkage(GlobalValue::InternalLinkage);
    }
  }
  return {};
}
GANTRY_PASS("internalize-program", internalize_program);

}  // namespace
}  // namespace gantry::passes
