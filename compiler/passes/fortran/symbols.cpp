// Settles what a file of Fortran could not know of the others: which variables and procedures the
// device has.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/marks/fortran.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Null unless the variable is `declare target link`, and so lies wherever it has been mapped to.
GlobalVariable* link_pointer_of(GlobalVariable& variable) {
  GlobalVariable* pointer =
      variable.getParent()->getNamedGlobal((variable.getName() + marks::kLinkPointerSuffix).str());
  return variable.isDeclaration() && pointer != nullptr && !pointer->isDeclaration() ? pointer
                                                                                     : nullptr;
}

void find_declared_variables(Module& module) {
  for (CallInst* choice : calls_of(module.getFunction(marks::kDeclaredOr))) {
    const auto* variable = cast<GlobalVariable>(getUnderlyingObject(choice->getArgOperand(0)));
    replace(choice, choice->getArgOperand(variable->isDeclaration() ? 1 : 0));
  }
  for (GlobalVariable& variable : module.globals()) {
    GlobalVariable* pointer = link_pointer_of(variable);
    if (pointer == nullptr) {
      continue;
    }
    convertUsersOfConstantsToInstructions({&variable});
    for (Use& use : make_early_inc_range(variable.uses())) {
      if (isa<Instruction>(use.getUser())) {
        replace_use(use, [&](IRBuilder<>& builder) {
          return builder.CreateAddrSpaceCast(builder.CreateLoad(builder.getPtrTy(), pointer),
                                             variable.getType());
        });
      }
    }
  }
}
GANTRY_PASS("find-declared-variables", find_declared_variables);

// A device knows the dynamic type of what it has allocated itself.
void allow_own_polymorphism(Module& module) {
  FunctionSet given_any;
  for (Function& kernel : module) {
    if (!kernel.isDeclaration() && kernel.hasFnAttribute(marks::kPolymorphic)) {
      given_any.insert_range(runnable_from(kernel));
    }
  }
  for (Function& mark : module) {
    if (mark.isDeclaration() && mark.hasFnAttribute(marks::kPolymorphic) &&
        !given_any.contains(&mark)) {
      for (CallInst* call : calls_of(&mark)) {
        call->eraseFromParent();
      }
    }
  }
}
GANTRY_PASS("allow-own-polymorphism", allow_own_polymorphism);

Status check_defined(Module& module) {
  for (GlobalObject& symbol : module.global_objects()) {
    auto* function = dyn_cast<Function>(&symbol);
    const Attribute complaint =
        function != nullptr ? function->getFnAttribute(marks::kIfUndefined)
                            : cast<GlobalVariable>(symbol).getAttribute(marks::kIfUndefined);
    symbol.removeDeadConstantUsers();
    if (complaint.isValid() && symbol.isDeclaration() && !symbol.use_empty()) {
      return error(GANTRY_ERROR_UNSUPPORTED, "{}", complaint.getValueAsString().str());
    }
  }
  return {};
}
GANTRY_PASS("check-defined", check_defined);

}  // namespace
}  // namespace gantry::passes
