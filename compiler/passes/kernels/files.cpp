// Makes the variables of a HIP program that has several files behave as the language says.
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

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

// An inline variable or a template's is defined by each file that uses it, and so lies in several
// images. Code reaches it through NAME$address, which hip/registry.cpp points at the first image's.
// Kernels cannot write to what is __constant__, so there the host keeps the copies equal instead.
void reach_shared_definitions(Unit& unit) {
  constexpr unsigned kGlobalSpace = 1;
  Module& module = *unit.module;
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
    if (!unit.job.is_library || !variable->isExternallyInitialized() ||
        !variable->isWeakForLinker() || variable->isConstant() ||
        variable->getAddressSpace() != kGlobalSpace) {
      continue;
    }
    convertUsersOfConstantsToInstructions({variable});
    auto* address = new GlobalVariable(
        module, variable->getType(), false, GlobalValue::ExternalLinkage, variable,
        variable->getName() + "$address", nullptr, GlobalValue::NotThreadLocal, kGlobalSpace,
        /*isExternallyInitialized=*/true);
    for (Use* use : to_vector(make_pointer_range(variable->uses()))) {
      if (isa<Instruction>(use->getUser()) && use->get() == variable) {
        replace_use(*use, [&](IRBuilder<>& builder) {
          LoadInst* load = builder.CreateLoad(variable->getType(), address);
          load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
          return load;
        });
      }
    }
  }
}
GANTRY_PASS("reach-shared-definitions", reach_shared_definitions);

}  // namespace
}  // namespace gantry::passes
