// Refuses, in the program's own terms, what would otherwise crash the back end or run wrongly.
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// What the back end, or a later pass, provides.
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
  if (isa<IndirectBrInst>(instruction)) {
    return refuse(function, "has a computed goto");
  }
  Type* type = instruction.getType()->getScalarType();
  if (type->isFloatingPointTy() && !type->isHalfTy() && !type->isFloatTy() && !type->isDoubleTy()) {
    return refuse(function, "computes with a floating-point type other than half, float or double");
  }
  return {};
}

// This is for the whole program, once it is optimised and what is unused has gone.
Status check_supported(Module& module) {
  for (GlobalObject& symbol : module.global_objects()) {
    GANTRY_TRY(check_defined(symbol));
  }
  for (Function& function : module) {
    GANTRY_TRY(check_locals(function));
  }
  for (Instruction* instruction : all(module)) {
    GANTRY_TRY(check_instruction(*instruction));
  }
  return {};
}
GANTRY_PASS("check-supported", check_supported);

}  // namespace

Status check_locals(Function& function) {
  return all_of(all<AllocaInst>(function), std::mem_fn(&AllocaInst::isStaticAlloca))
             ? Status()
             : refuse(function, "has a variable-length array or calls alloca");
}

}  // namespace gantry::passes
