// The linkage and attributes of a program's symbols, at each stage of the link.
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool is_exported(const GlobalValue& symbol) {
  if (const auto* function = dyn_cast<Function>(&symbol)) {
    return is_kernel(*function);
  }
  const StringRef name = symbol.getName();
  const bool is_for_compiler = name.starts_with("_ZT") || name.ends_with("_dynamic_environment");
  return isa<GlobalVariable>(symbol) && !symbol.hasLocalLinkage() &&
         !symbol.hasHiddenVisibility() && symbol.getAddressSpace() != kSharedSpace &&
         !is_for_compiler;
}

// The host reads only the configuration, and the rest would need a constructor.
void clear_pointers(GlobalVariable& environment) {
  auto* record = dyn_cast<ConstantStruct>(environment.getInitializer());
  if (record == nullptr) {
    return;
  }
  SmallVector<Constant*> fields;
  for (Value* field : record->operands()) {
    Type* type = field->getType();
    fields.push_back(type->isPointerTy() ? Constant::getNullValue(type) : cast<Constant>(field));
  }
  environment.setInitializer(ConstantStruct::get(record->getType(), fields));
}

AttributeList by_value_attributes(const Function& function) {
  AttributeList kept;
  for (const Argument& parameter : function.args()) {
    if (parameter.hasByValAttr()) {
      AttrBuilder attributes(function.getContext());
      attributes.addByValAttr(parameter.getParamByValType());
      attributes.addAlignmentAttr(parameter.getParamAlign());
      kept = kept.addParamAttributes(function.getContext(), parameter.getArgNo(), attributes);
    }
  }
  return kept;
}

// Makes everything internal but the kernels and the variables that the host may look up.
void keep_only_exports(Module& module) {
  for (GlobalValue& symbol : module.global_values()) {
    if (symbol.isDeclaration() || symbol.hasAppendingLinkage()) {
      continue;
    }
    if (is_exported(symbol)) {
      if (symbol.hasLinkOnceLinkage()) {
        symbol.setLinkage(GlobalValue::WeakODRLinkage);
      }
    } else {
      symbol.setLinkage(GlobalValue::InternalLinkage);
    }
  }
}
GANTRY_PASS("keep-only-exports", keep_only_exports);

// Removes the lists, aliases and pointers that were kept only for the optimiser's sake.
void release_optimizer_records(Module& module) {
  removeFromUsedLists(module, [](Constant* used) {
    // Later passes add calls of these functions, so they must survive until then.
    if (auto* function = dyn_cast<Function>(used);
        function != nullptr && function->getName().starts_with("__gantry_")) {
      function->setLinkage(GlobalValue::ExternalLinkage);
    }
    return true;
  });
  for (Function* kernel : kernels(module)) {
    if (GlobalVariable* environment =
            module.getNamedGlobal((kernel->getName() + "_kernel_environment").str())) {
      clear_pointers(*environment);
    }
  }
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}
GANTRY_PASS("release-optimizer-records", release_optimizer_records);

// Leaves plain exports, and no attribute that the back end would pass on to the driver.
void finish_symbols(Module& module) {
  for (GlobalObject& symbol : module.global_objects()) {
    if (!symbol.isDeclaration()) {
      symbol.setLinkage(is_exported(symbol) ? GlobalValue::ExternalLinkage
                                            : GlobalValue::InternalLinkage);
      symbol.setVisibility(GlobalValue::DefaultVisibility);
    }
  }
  for (Function& function : module) {
    if (!function.isIntrinsic()) {
      const bool stays_a_call = function.hasFnAttribute(Attribute::NoInline);
      function.setAttributes(by_value_attributes(function));
      // Intel's compiler would inline printf and the like at every call, which takes it seconds.
      if (stays_a_call) {
        function.addFnAttr(Attribute::NoInline);
      }
    }
  }
  for (Instruction* instruction : all(module)) {
    instruction->dropUnknownNonDebugMetadata();
    // These would become decorations that need a later SPIR-V, or an extension.
    if (isa<OverflowingBinaryOperator>(instruction)) {
      instruction->dropPoisonGeneratingFlags();
    }
    if (auto* call = dyn_cast<CallInst>(instruction); call && !isa<IntrinsicInst>(call)) {
      call->setAttributes({});
    }
  }
}
GANTRY_PASS("finish-symbols", finish_symbols);

}  // namespace

void prepare_functions(Module& module) {
  for (Function& function : module) {
    if (function.isIntrinsic()) {
      continue;
    }
    allow_optimization(function);
    if (function.doesNotAccessMemory()) {
      function.setNotConvergent();
    } else {
      function.setConvergent();
    }
    function.setDoesNotThrow();
    if (!function.isDeclaration()) {
      // Otherwise a store through a null pointer would take the rest of the kernel with it.
      function.addFnAttr(Attribute::NullPointerIsValid);
    }
  }
  for (CallInst* call : all<CallInst>(module)) {
    if (call->isIndirectCall()) {
      call->setConvergent();
    } else if (call->doesNotAccessMemory()) {
      call->setNotConvergent();
    }
  }
  // Clang 22's optimiser can leave the range of a bool on the runtime's load of a pointer.
  for (LoadInst* load : all<LoadInst>(module)) {
    if (load->getType()->isPointerTy() && load->hasMetadata(LLVMContext::MD_range)) {
      load->dropUnknownNonDebugMetadata();
    }
  }
}

}  // namespace gantry::passes
