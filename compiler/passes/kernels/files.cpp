// Makes the variables of a HIP program that has several files behave as the language says.
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr unsigned kGlobalSpace = 1;

// One that the host can look up.
GlobalVariable* add_variable(Module& module, const Twine& name, Constant* value) {
  return new GlobalVariable(module, value->getType(), false, GlobalValue::ExternalLinkage, value,
                            name, nullptr, GlobalValue::NotThreadLocal, kGlobalSpace,
                            /*isExternallyInitialized=*/true);
}

// Under -fgpu-rdc a `static` variable that the host uses gets a suffix. Kernels that come before
// the host's first use are left with a twin that has neither the suffix nor a definition. Twins of
// different files have the same name, so this also runs on each file before the link.
void join_static_twins(Module& module) {
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
    const auto [name, suffix] = variable->getName().split(".static.");
    GlobalVariable* twin = suffix.empty() ? nullptr : module.getNamedGlobal(name);
    if (twin != nullptr && twin->isDeclaration()) {
      twin->replaceAllUsesWith(variable);
    }
  }
}
GANTRY_PASS("join-static-twins", join_static_twins);

void reach_through_pointer(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  convertUsersOfConstantsToInstructions({&variable});
  GlobalVariable* address = add_variable(module, variable.getName() + "$address", &variable);
  for (Use* use : to_vector(make_pointer_range(variable.uses()))) {
    if (isa<Instruction>(use->getUser()) && use->get() == &variable) {
      replace_use(*use, [&](IRBuilder<>& builder) {
        LoadInst* load = builder.CreateLoad(variable.getType(), address);
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
        return load;
      });
    }
  }
}

// An inline variable or a template's is defined by each file that uses it, and so lies in several
// images. The host does not register it for a file in which only kernels use it, so the image lists
// these for hip/shared_variables.cpp, a line each. Code reaches one through NAME$address, unless it
// is __constant__: kernels cannot write to that, so the host keeps the copies equal instead.
void reach_shared_definitions(Unit& unit) {
  Module& module = *unit.module;
  std::string names;
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
    // A __managed__ variable is a pointer. Until the host sets it, it leads to the first value.
    if (GlobalVariable* value = module.getNamedGlobal((variable->getName() + ".managed").str())) {
      variable->setInitializer(value);
    }
    if (unit.job.is_library && variable->isExternallyInitialized() && variable->isWeakForLinker() &&
        !variable->getName().ends_with(".managed")) {
      names += variable->getName().str() + '\n';
      if (variable->getAddressSpace() == kGlobalSpace) {
        reach_through_pointer(*variable);
      }
    }
  }
  if (!names.empty()) {
    add_variable(module, "__gantry_shared_variables",
                 ConstantDataArray::getString(module.getContext(), names, /*AddNull=*/false));
  }
}
GANTRY_PASS("reach-shared-definitions", reach_shared_definitions);

}  // namespace
}  // namespace gantry::passes
