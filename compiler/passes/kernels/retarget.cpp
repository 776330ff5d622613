#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/TargetParser/Host.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/kernels/retarget.h"

namespace gantry::passes {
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

// Makes the module one for SPIR-V or the CPU, or refuses it if it holds NVIDIA's own instructions.
Status retarget(Unit& unit) {
  Module& module = *unit.module;
  for (const CallInst* call : all<CallInst>(module)) {
    GANTRY_TRY(check_portable(*call));
  }
  module.setTargetTriple(
      Triple(unit.job.vendor == kIntel ? "spirv64-intel" : sys::getDefaultTargetTriple()));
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
GANTRY_PASS("retarget", retarget);

// Flang's code then stands beside clang's for Intel, though it has only one kind of pointer.
void adopt_spirv_conventions(Module& module) {
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  for (Function* kernel : kernels(module)) {
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  }
  // Code has an address space there. A link casts any other function to it, but not an intrinsic.
  for (Function* intrinsic : to_vector(make_pointer_range(module))) {
    if (intrinsic->isIntrinsic()) {
      const std::string name = intrinsic->getName().str();
      intrinsic->setName("");
      Function* moved =
          Function::Create(intrinsic->getFunctionType(), intrinsic->getLinkage(), name, module);
      for (CallInst* call : calls_of(intrinsic)) {
        call->setCalledFunction(moved);
      }
      intrinsic->eraseFromParent();
    }
  }
}
GANTRY_PASS("adopt-spirv-conventions", adopt_spirv_conventions);

// Points every `extern __shared__` array at what __gantry_dynamic_shared() gives.
void lower_extern_shared(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.isDeclaration() && variable.getAddressSpace() == kSharedSpace) {
      replace_shared_variable(variable, [&](IRBuilder<>& builder) {
        return builder.CreateCall(module.getOrInsertFunction(kDynamicShared, builder.getPtrTy()));
      });
    }
  }
}
GANTRY_PASS("lower-extern-shared", lower_extern_shared);

}  // namespace

uint32_t launch_bound(const Function& kernel) {
  return kernel.getFnAttributeAsParsedInteger("nvvm.maxntid");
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

}  // namespace gantry::passes
