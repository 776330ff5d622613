#include "compiler/passes/kernels/retarget.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/ReplaceConstant.h>

namespace gantry::lower {
namespace {

using namespace llvm;

Status check_portable(const CallInst& call) {
  const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  const StringRef callee = call.getCalledOperand()->getName();
  // Empty assembly is only a barrier to the optimiser.
  if (assembly != nullptr && !assembly->getAsmString().empty()) {
    return error(GANTRY_ERROR_COMPILATION,
                 "{} has inline assembly, which only a GPU's own target takes",
                 describe(*call.getFunction()));
  }
  if (callee.starts_with("llvm.nvvm.")) {
    return error(GANTRY_ERROR_COMPILATION, "{} uses {}, which only NVIDIA GPUs have",
                 describe(*call.getFunction()), callee.str());
  }
  return {};
}

}  // namespace

Status run_passes(Module& module, const char* passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef fault = LLVMRunPasses(wrap(&module), passes, nullptr, options);
  LLVMDisposePassBuilderOptions(options);
  if (fault != nullptr) {
    return error(GANTRY_ERROR_FAILED, "LLVM failed: {}", toString(unwrap(fault)));
  }
  return {};
}

Status leave_nvidia(Module& module, const std::string& triple) {
  for (const CallInst* call : all<CallInst>(module)) {
    GANTRY_TRY(check_portable(*call));
  }
  module.setTargetTriple(Triple(triple));
  for (Function& function : module) {
    for (const char* name : {"target-cpu", "target-features", "frame-pointer"}) {
      function.removeFnAttr(name);
    }
    if (function.isDeclaration()) {
      function.setDSOLocal(false);
    }
  }
  return {};
}

void inline_always(Function& function) {
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::AlwaysInline);
}

void make_plain_function(Function& kernel) {
  kernel.setName(kernel.getName() + ".body");
  kernel.setLinkage(GlobalValue::InternalLinkage);
  kernel.setCallingConv(CallingConv::C);
  inline_always(kernel);
}

void replace_shared_variable(GlobalVariable& variable, function_ref<Value*(IRBuilder<>&)> address) {
  convertUsersOfConstantsToInstructions({&variable});
  variable.removeDeadConstantUsers();
  DenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) {
      continue;
    }
    Value*& known = addresses[user->getFunction()];
    if (known == nullptr) {
      BasicBlock& entry = user->getFunction()->getEntryBlock();
      IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
      builder.SetCurrentDebugLocation(user->getDebugLoc());
      known = builder.CreateAddrSpaceCast(address(builder), variable.getType());
    }
    use.set(known);
  }
  // No GPU gives a meaning to such an address in an initialiser.
  variable.replaceAllUsesWith(PoisonValue::get(variable.getType()));
  variable.eraseFromParent();
}

void lower_dynamic_shared_memory(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.isDeclaration() && variable.getAddressSpace() == kSharedSpace) {
      replace_shared_variable(variable, [&](IRBuilder<>& builder) {
        return builder.CreateCall(
            module.getOrInsertFunction("__gantry_dynamic_shared", builder.getPtrTy()));
      });
    }
  }
}

}  // namespace gantry::lower
