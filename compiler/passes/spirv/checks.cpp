#include "compiler/passes/spirv/checks.h"

#include <llvm/Analysis/CFG.h>

#include "compiler/passes/spirv/calls.h"

namespace gantry::spirv {
namespace {

using namespace llvm;

// What the back end, or a later step of ours, provides.
bool is_built_in(const Function& function) {
  const StringRef name = function.getName();
  return function.isIntrinsic() || name.contains("__spirv_") || name.starts_with("__gantry_") ||
         name == "_Z17clock_read_devicev";
}

const Function* function_using(const Value& value) {
  for (const User* user : value.users()) {
    if (const auto* instruction = dyn_cast<Instruction>(user)) {
      return instruction->getFunction();
    }
    if (const Function* function = isa<GlobalValue>(user) ? nullptr : function_using(*user)) {
      return function;
    }
  }
  return nullptr;
}

Status check_defined(GlobalObject& symbol) {
  symbol.removeDeadConstantUsers();
  const auto* function = dyn_cast<Function>(&symbol);
  if (!symbol.isDeclaration() || symbol.use_empty() || (function && is_built_in(*function))) {
    return {};
  }
  const Function* user = function_using(symbol);
  return error(GANTRY_ERROR_NOT_FOUND,
               "undefined symbol {}, used by {}; device code can use only what is compiled for the "
               "device, under `declare target`, and linked into the same program or library",
               describe(symbol), user != nullptr ? describe(*user) : "a variable");
}

Status check_instruction(const Instruction& instruction) {
  const Function& function = *instruction.getFunction();
  if (const auto* call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm()) {
    return refuse(function, "uses inline assembly");
  }
  if (const auto* local = dyn_cast<AllocaInst>(&instruction); local && !local->isStaticAlloca()) {
    return refuse(function, "has a variable-length array or calls alloca");
  }
  if (isa<IndirectBrInst>(instruction)) {
    return refuse(function, "has a computed goto");
  }
  Type* type = instruction.getType()->getScalarType();
  if (type->isFloatingPointTy() && !type->isHalfTy() && !type->isFloatTy() && !type->isDoubleTy()) {
    return refuse(function, "computes with a floating-point type other than half, float or double");
  }
  return {};
}

bool is_emptied(Function& function) {
  if (function.isDeclaration() || !(is_kernel(function) || is_callback(function))) {
    return false;
  }
  // A kernel that starts the runtime goes on to stop it, to fail, or to loop for ever.
  bool starts = false;
  bool ends = false;
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef callee = call->getCalledOperand()->getName();
    starts = starts || callee == "__kmpc_target_init";
    ends = ends || callee == "__kmpc_target_deinit" || call->doesNotReturn();
  }
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> loops;
  FindFunctionBackedges(function, loops);
  return isa<UnreachableInst>(function.front().front()) || (starts && !ends && loops.empty());
}

}  // namespace

Status check_unoptimized(Module& object) {
  // Only OpenMP's code has the faults that the optimiser trips over.
  if (object.getModuleFlag("openmp-device") == nullptr) {
    return {};
  }
  // As clang writes a kernel, it begins by copying its parameters to locals.
  for (Function* kernel : kernels(object)) {
    auto is_saved = [](const Argument& parameter) {
      return any_of(parameter.users(), [](const User* user) {
        const auto* store = dyn_cast<StoreInst>(user);
        return store != nullptr && isa<AllocaInst>(store->getPointerOperand()->stripPointerCasts());
      });
    };
    if (!all_of(kernel->args(), is_saved)) {
      return error(
          GANTRY_ERROR_INVALID_IMAGE,
          "{} has been through clang's optimiser, which can empty a spirv64 kernel; compile "
          "its file with gantry-cc",
          describe(*kernel));
    }
  }
  return {};
}

Status check_not_emptied(Module& program) {
  for (Function& function : program) {
    if (is_emptied(function)) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "{} always has undefined behaviour, so the optimiser left nothing of it",
                   describe(function));
    }
  }
  return {};
}

Status check_supported(Module& module) {
  for (GlobalObject& symbol : module.global_objects()) {
    GANTRY_TRY(check_defined(symbol));
  }
  for (Instruction* instruction : all(module)) {
    GANTRY_TRY(check_instruction(*instruction));
  }
  return {};
}

}  // namespace gantry::spirv
