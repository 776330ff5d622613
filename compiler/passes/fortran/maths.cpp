// flang calls the C library, or LLVM's intrinsics, for functions that a GPU's back end lacks.
#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

// By their names in C, for doubles.
constexpr llvm::StringLiteral kFunctions[] = {
    "acos", "acosh",  "asin", "asinh", "atan",   "atan2", "atanh", "cbrt",  "cos",
    "cosh", "erf",    "erfc", "exp",   "exp2",   "expm1", "fmod",  "hypot", "j0",
    "j1",   "lgamma", "log",  "log10", "log1p",  "log2",  "pow",   "powi",  "remainder",
    "sin",  "sinh",   "tan",  "tanh",  "tgamma", "y0",    "y1",
};

// "sin" for sin, sinf and llvm.sin.f32.
std::string plain_name(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  if (name.consume_front("llvm.")) {
    return name.split('.').first.str();
  }
  if (function.getReturnType()->isFloatTy() && !name.consume_back("f")) {
    return "";
  }
  return name.str();
}

std::string vendors_name(const llvm::Module& module, const std::string& name, bool is_float) {
  if (module.getTargetTriple().isNVPTX()) {
    return fmt::format("__nv_{}{}", name, is_float ? "f" : "");
  }
  return fmt::format("__ocml_{}_{}", name == "powi" ? "pown" : name, is_float ? "f32" : "f64");
}

// NVIDIA's back end has only the rounding that gives a real.
void round_then_convert(llvm::Function& lround) {
  for (llvm::User* user : llvm::make_early_inc_range(lround.users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::IRBuilder<> builder(call);
    llvm::Value* rounded =
        builder.CreateUnaryIntrinsic(llvm::Intrinsic::round, call->getArgOperand(0));
    call->replaceAllUsesWith(builder.CreateFPToSI(rounded, call->getType()));
    call->eraseFromParent();
  }
}

// Makes them calls of libdevice or ocml, which flang links when it optimises the file.
void use_vendors_maths(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.getIntrinsicID() == llvm::Intrinsic::lround) {
      round_then_convert(function);
    }
    llvm::Type* result = function.getReturnType();
    const std::string name = plain_name(function);
    if (!function.isDeclaration() || !(result->isFloatTy() || result->isDoubleTy()) ||
        !llvm::is_contained(kFunctions, name)) {
      continue;
    }
    llvm::FunctionCallee replacement = module.getOrInsertFunction(
        vendors_name(module, name, result->isFloatTy()), function.getFunctionType());
    function.replaceAllUsesWith(replacement.getCallee());
    function.eraseFromParent();
  }
}
GANTRY_PASS("use-vendor-maths", use_vendors_maths);

}  // namespace
}  // namespace gantry::passes
