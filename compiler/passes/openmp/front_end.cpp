// Takes from the front end's code all that is there for LLVM's own OpenMP pass and runtime.
#include "compiler/marks/fortran.h"
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// As clang writes a kernel, it begins by copying its parameters to locals.
bool is_as_clang_wrote_it(const Function& kernel) {
  return all_of(kernel.args(), [](const Argument& parameter) {
    return any_of(parameter.users(), [](const User* user) {
      const auto* store = dyn_cast<StoreInst>(user);
      return store != nullptr && isa<AllocaInst>(store->getPointerOperand()->stripPointerCasts());
    });
  });
}

// What clang gets wrong can no longer be repaired once its optimiser has run.
Status check_unoptimized(Unit& unit) {
  for (Function* kernel : kernels(*unit.module)) {
    const bool matters = unit.job.vendor == kIntel || KernelRecord::of(*kernel).has_value();
    if (matters && !kernel->hasFnAttribute(marks::kFortranKernel) &&
        !is_as_clang_wrote_it(*kernel)) {
      return error(GANTRY_ERROR_INVALID_IMAGE,
                   "{} has been through the compiler's own optimiser, which can break a kernel; "
                   "compile its file with this Gantry's gantry-cc",
                   describe(*kernel));
    }
  }
  return {};
}
GANTRY_PASS("check-unoptimized", check_unoptimized);

// LLVM's OpenMP pass applies a model of LLVM's own runtime, and runs wherever it finds these flags.
void forget_openmp_flags(Module& module) {
  SmallVector<Module::ModuleFlagEntry> flags;
  module.getModuleFlagsMetadata(flags);
  module.eraseNamedMetadata(module.getOrInsertModuleFlagsMetadata());
  for (const Module::ModuleFlagEntry& flag : flags) {
    if (!flag.Key->getString().starts_with("openmp")) {
      module.addModuleFlag(flag.Behavior, flag.Key->getString(), flag.Val);
    }
  }
}
GANTRY_PASS("forget-openmp-flags", forget_openmp_flags);

void correct_attributes(Function& function) {
  const StringRef name = function.getName();
  // Clang says so of every outlined function, even one in a function that recurses.
  function.removeFnAttr(Attribute::NoRecurse);
  if (function.isDeclaration() && name.starts_with("__kmpc_")) {
    function.setConvergent();
    function.removeFnAttr(Attribute::AlwaysInline);
  }
  for (Argument& parameter : function.args()) {
    // With -g, clang promises that no other thread uses a region's shared variables.
    if (name.contains("_debug__")) {
      parameter.removeAttr(Attribute::NoAlias);
    }
    if (name.contains("_static_init_") && function.isDeclaration() &&
        parameter.getType()->isPointerTy()) {
      parameter.addAttr(Attribute::getWithCaptureInfo(function.getContext(), CaptureInfo::none()));
    }
  }
}

// The host looks up every `declare target` variable, but one in a team's memory has no address that
// it could be given. It gets a stand-in, which no kernel uses.
void hide_team_variable(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  auto* stand_in =
      new GlobalVariable(module, variable.getValueType(), false, GlobalValue::ExternalLinkage,
                         Constant::getNullValue(variable.getValueType()));
  stand_in->setVisibility(GlobalValue::ProtectedVisibility);
  stand_in->takeName(&variable);
  variable.setName(stand_in->getName() + ".team");
  variable.setLinkage(GlobalValue::InternalLinkage);
  // Nor can such memory start with a value.
  variable.setInitializer(UndefValue::get(variable.getValueType()));
}

// Leaves each kernel as the code of one thread. The optimiser may take it so, until choose-modes
// decides what the other threads do.
void open_kernels(Module& module) {
  for (Function& function : module) {
    if (!function.isIntrinsic()) {
      correct_attributes(function);
    }
  }
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
    if (variable->getAddressSpace() == kSharedSpace && !variable->isDeclaration() &&
        variable->hasProtectedVisibility() &&
        (variable->getInitializer()->isNullValue() ||
         isa<UndefValue>(variable->getInitializer()))) {
      hide_team_variable(*variable);
    }
  }
  for (auto [kernel, record] : openmp_kernels(module)) {
    allow_optimization(*kernel);
  }
  for (CallInst* start : calls_of(module.getFunction("__kmpc_target_init"))) {
    replace(start, ConstantInt::getSigned(start->getType(), -1));
  }
  // Calls only pass this number back to the runtime, which has no use for it.
  for (CallInst* query : calls_of(module.getFunction("__kmpc_global_thread_num"))) {
    replace(query, Constant::getNullValue(query->getType()));
  }
}
GANTRY_PASS("open-kernels", open_kernels);

}  // namespace
}  // namespace gantry::passes
