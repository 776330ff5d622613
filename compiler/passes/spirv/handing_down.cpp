// Has only kernels ask where they are in the grid, and name the variables that may change. They
// hand both down to the functions that need them, as arguments.
//
// Drivers go wrong on any other function that does either. Intel's GPU compiler before 1.0.13181
// copies the 64-byte register that holds the group's id on Ponte Vecchio into a variable of 32
// bytes. PoCL inlines the function at every call, and so takes many minutes over Fortran's library.
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Gives the function and its callers a last parameter. `make` gives a kernel's argument for it.
Function* hand_down_to(Function& function, Type* type, function_ref<Value*(IRBuilder<>&)> make,
                       FunctionSet& with_parameter) {
  if (with_parameter.contains(&function)) {
    return &function;
  }
  Function* longer = append_parameter(function, type);
  with_parameter.insert(longer);
  for (CallInst* call : calls_of(longer)) {
    IRBuilder<> builder(call);
    Function& caller = *call->getFunction();
    append_argument(call,
                    is_kernel(caller)
                        ? make(builder)
                        : std::prev(hand_down_to(caller, type, make, with_parameter)->arg_end()));
  }
  return longer;
}

void hand_down_id(Function& built_in, uint32_t axis) {
  auto ask = [&](IRBuilder<>& builder) {
    CallInst* call = builder.CreateCall(&built_in, builder.getInt32(axis));
    call->setCallingConv(built_in.getCallingConv());
    return call;
  };
  FunctionSet with_parameter;
  for (CallInst* request : calls_of(&built_in)) {
    if (!is_kernel(*request->getFunction()) &&
        cast<ConstantInt>(request->getArgOperand(0))->equalsInt(axis)) {
      Function* asker =
          hand_down_to(*request->getFunction(), request->getType(), ask, with_parameter);
      replace(request, std::prev(asker->arg_end()));
    }
  }
}

void hand_down_variable(GlobalVariable& variable) {
  convertUsersOfConstantsToInstructions(&variable);
  FunctionSet with_parameter;
  auto is_unserved = [&](const Use& use) {
    const auto* user = dyn_cast<Instruction>(use.getUser());
    return user != nullptr && !is_kernel(*user->getFunction());
  };
  // A call that gets another argument is made anew, so the uses are looked up afresh each time.
  for (auto use = find_if(variable.uses(), is_unserved); use != variable.use_end();
       use = find_if(variable.uses(), is_unserved)) {
    Function* user = hand_down_to(
        *cast<Instruction>(use->getUser())->getFunction(), variable.getType(),
        [&](IRBuilder<>&) { return &variable; }, with_parameter);
    variable.replaceUsesWithIf(std::prev(user->arg_end()), [&](const Use& each) {
      return is_unserved(each) && cast<Instruction>(each.getUser())->getFunction() == user;
    });
  }
}

// PoCL also inlines a function that has such an end.
void return_where_unreachable(Function& function) {
  for (UnreachableInst* end : all<UnreachableInst>(function)) {
    Type* type = function.getReturnType();
    ReplaceInstWithInst(
        end, ReturnInst::Create(type->getContext(),
                                type->isVoidTy() ? nullptr : Constant::getNullValue(type)));
  }
}

// No indirect call or recursion may be left.
void hand_down(Module& module) {
  for_each(module, return_where_unreachable);
  auto is_built_in = [](Function& function) {
    return function.getName().contains("__spirv_BuiltIn") && function.arg_size() == 1;
  };
  for (Function* built_in : to_vector(make_pointer_range(make_filter_range(module, is_built_in)))) {
    for (const uint32_t axis : {0, 1, 2}) {
      hand_down_id(*built_in, axis);
    }
  }
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isConstant()) {
      hand_down_variable(variable);
    }
  }
}
GANTRY_PASS("hand-down", hand_down);

}  // namespace
}  // namespace gantry::passes
