#include "compiler/passes/kernels/exports.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace gantry::lower {
namespace {

using namespace llvm;

bool is_kernel(const GlobalValue& symbol) {
  const auto* function = dyn_cast<Function>(&symbol);
  return function != nullptr && !function->isDeclaration() && function->hasKernelCallingConv();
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
    const bool is_valid = symbol != nullptr && (is_kernel(*symbol) || is_variable(*symbol));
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

}  // namespace

std::vector<Function*> find_kernels(Module& module) {
  std::vector<Function*> found;
  for (Function& function : module) {
    if (is_kernel(function)) {
      found.push_back(&function);
    }
  }
  return found;
}

uint32_t launch_bound(const Function& kernel) {
  return kernel.getFnAttributeAsParsedInteger("nvvm.maxntid");
}

compiler::Manifest choose_exports(Module& module) {
  removeFromUsedLists(module, [](Constant*) { return true; });
  const std::vector<GlobalValue*> named = take_named(module);
  for (GlobalObject& symbol : module.global_objects()) {
    symbol.setComdat(nullptr);
    if (is_kernel(symbol) || is_device_variable(symbol)) {
      make_exported(symbol);
    } else if (!symbol.isDeclaration() && !symbol.hasLocalLinkage() &&
               !symbol.hasAppendingLinkage()) {
      symbol.setLinkage(GlobalValue::InternalLinkage);
    }
  }

  compiler::Manifest manifest;
  for (GlobalValue* symbol : named) {
    if (symbol != nullptr) {
      make_exported(*symbol);
    }
    manifest.names.push_back({.linker_name = symbol != nullptr ? symbol->getName().str() : ""});
  }
  for (const Function* kernel : find_kernels(module)) {
    if (const uint32_t threads = launch_bound(*kernel); threads != 0) {
      manifest.launch_bounds.push_back({kernel->getName().str(), threads});
    }
  }
  return manifest;
}

}  // namespace gantry::lower
