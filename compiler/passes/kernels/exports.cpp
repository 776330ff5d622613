// Decides what a module exports, and what its name expressions stand for.
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/kernels/retarget.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool is_defined_kernel(const GlobalValue& symbol) {
  const auto* function = dyn_cast<Function>(&symbol);
  return function != nullptr && !function->isDeclaration() && is_kernel(*function);
}

// A string literal is private, and has no name of its own.
bool is_variable(const GlobalValue& symbol) {
  return isa<GlobalVariable>(symbol) && !symbol.isDeclaration() && !symbol.hasPrivateLinkage() &&
         !symbol.hasAppendingLinkage() && symbol.getAddressSpace() != kSharedSpace;
}

// Clang marks those that are __device__ or __constant__, unless they are static.
bool is_device_variable(const GlobalValue& symbol) {
  return is_variable(symbol) && cast<GlobalVariable>(symbol).isExternallyInitialized();
}

// Each is null, a kernel or a variable.
std::vector<GlobalValue*> take_named(Module& module) {
  std::vector<GlobalValue*> named;
  while (GlobalVariable* pointer =
             module.getNamedGlobal(fmt::format("__gantry_name_{}", named.size()))) {
    auto* symbol = dyn_cast<GlobalValue>(pointer->getInitializer()->stripPointerCasts());
    const bool is_valid = symbol != nullptr && (is_defined_kernel(*symbol) || is_variable(*symbol));
    named.push_back(is_valid ? symbol : nullptr);
    pointer->removeDeadConstantUsers();
    pointer->eraseFromParent();
  }
  return named;
}

void make_exported(GlobalValue& symbol) {
  symbol.setLinkage(GlobalValue::ExternalLinkage);
  symbol.setVisibility(GlobalValue::ProtectedVisibility);
  symbol.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  // The host may write to what it can look up.
  if (auto* variable = dyn_cast<GlobalVariable>(&symbol)) {
    variable->setConstant(false);
    variable->setExternallyInitialized(true);
  }
}

// Clang puts dots in the names of `static` and `__managed__` things, and PTX allows none.
void remove_dots(Module& module, compiler::Manifest& manifest) {
  for (GlobalObject& symbol : module.global_objects()) {
    if (symbol.hasProtectedVisibility() && !symbol.isDeclaration() &&
        symbol.getName().contains('.')) {
      const std::string given = symbol.getName().str();
      std::string plain = given;
      std::ranges::replace(plain, '.', '$');
      symbol.setName(plain);
      manifest.names.push_back({given, symbol.getName().str()});
    }
  }
}

// Takes out the variables __gantry_name_0 and on, which gantry-rtc has pointed at the expressions.
// Then only kernels, device variables and what those name are left visible. In the manifest, an
// expression that names neither a kernel nor a variable has an empty linker's name.
void choose_exports(Unit& unit) {
  Module& module = *unit.module;
  removeFromUsedLists(module, [](Constant*) { return true; });
  const std::vector<GlobalValue*> named = take_named(module);
  for (GlobalObject& symbol : module.global_objects()) {
    symbol.setComdat(nullptr);
    if (is_defined_kernel(symbol) || is_device_variable(symbol)) {
      make_exported(symbol);
    } else if (!symbol.isDeclaration() && !symbol.hasLocalLinkage() &&
               !symbol.hasAppendingLinkage()) {
      symbol.setLinkage(GlobalValue::InternalLinkage);
    }
  }

  compiler::Manifest& manifest = unit.manifest;
  for (GlobalValue* symbol : named) {
    if (symbol != nullptr) {
      make_exported(*symbol);
    }
    manifest.names.push_back({.linker_name = symbol != nullptr ? symbol->getName().str() : ""});
  }
  remove_dots(module, manifest);
  for (const Function* kernel : kernels(module)) {
    if (const uint32_t threads = launch_bound(*kernel); threads != 0) {
      manifest.launch_bounds.push_back({kernel->getName().str(), threads});
    }
  }
}
GANTRY_PASS("choose-exports", choose_exports);

}  // namespace
}  // namespace gantry::passes
