#include "compiler/passes/openmp/stack_addresses.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kCopyName = "gantry.copy";

// A function's result, or an argument that it takes by value, lies on the stack by convention.
void pass_through_stack(CallInst& call, Use& argument, Type* type) {
  IRBuilder<> builder(&call);
  const unsigned index = call.getArgOperandNo(&argument);
  Value* object = argument.get();
  AllocaInst* copy = make_local(builder, type);
  copy->setName(kCopyName);
  copy->setAlignment(std::max(copy->getAlign(), call.getParamAlign(index).valueOrOne()));
  const uint64_t bytes = call.getDataLayout().getTypeAllocSize(type);
  builder.CreateMemCpy(copy, {}, object, {}, bytes);
  argument.set(copy);
  if (call.paramHasAttr(index, Attribute::StructRet)) {
    builder.SetInsertPoint(call.getNextNode());
    builder.CreateMemCpy(object, {}, copy, {}, bytes);
  }
}

// Makes an instruction valid again, now that this operand of it is a generic pointer.
void accept_generic(Use& use, Type* old_type) {
  auto* user = cast<Instruction>(use.getUser());
  auto* call = dyn_cast<CallInst>(user);
  if (isa<AddrSpaceCastInst>(user)) {
    replace(user, IRBuilder<>(user).CreateAddrSpaceCast(use.get(), user->getType()));
  } else if (auto* transfer = dyn_cast<MemIntrinsic>(user)) {
    SmallVector<Type*> types = {transfer->getRawDest()->getType()};
    if (isa<MemTransferInst>(transfer)) {
      types.push_back(transfer->getArgOperand(1)->getType());
    }
    types.push_back(transfer->getLength()->getType());
    transfer->setCalledFunction(
        Intrinsic::getOrInsertDeclaration(user->getModule(), transfer->getIntrinsicID(), types));
  } else if (call != nullptr) {
    const AttributeSet attributes = call->getAttributes().getParamAttrs(use.getOperandNo());
    Type* type = attributes.getStructRetType();
    type = type != nullptr ? type : attributes.getByRefType();
    type = type != nullptr ? type : attributes.getByValType();
    if (type != nullptr) {
      pass_through_stack(*call, use, type);
    } else {
      use.set(IRBuilder<>(user).CreateAddrSpaceCast(use.get(), old_type));
    }
  }
}

void redirect(Value& old, Value* generic) {
  Type* old_type = old.getType();
  SetVector<Value*> addresses;
  addresses.insert(&old);
  SmallVector<Use*> last_uses;
  for (size_t i = 0; old_type != generic->getType() && i < addresses.size(); ++i) {
    for (Use& use : addresses[i]->uses()) {
      if (derives_address(use.getUser()) || isa<ICmpInst>(use.getUser())) {
        addresses.insert(use.getUser());
      } else if (addresses[i]->getType() == old_type) {
        last_uses.push_back(&use);
      }
    }
    // What uses a comparison is no address.
    while (i + 1 < addresses.size() && isa<ICmpInst>(addresses[i + 1])) {
      ++i;
    }
  }
  for (Value* address : addresses) {
    if (address->getType() == old_type) {
      address->mutateType(generic->getType());
    }
  }
  for (Value* address : drop_begin(addresses)) {
    for (Use& operand : cast<Instruction>(address)->operands()) {
      if (operand->getType() == old_type) {
        replace_use(operand, [&](IRBuilder<>& builder) {
          return builder.CreateAddrSpaceCast(operand.get(), generic->getType());
        });
      }
    }
  }
  old.replaceAllUsesWith(generic);
  for (Use* use : last_uses) {
    accept_generic(*use, old_type);
  }
}

// Gives the function, and its calls, generic pointers in place of those to the stack. Its old
// parameters are still in use.
Function* with_generic_parameters(Function& function, function_ref<bool(const Argument&)> changes) {
  SmallVector<Type*> types;
  for (const Argument& parameter : function.args()) {
    types.push_back(changes(parameter) ? PointerType::getUnqual(function.getContext())
                                       : parameter.getType());
  }
  Function* anew = move_body(function, FunctionType::get(function.getReturnType(), types, false));
  for (CallInst* call : calls_of(&function)) {
    for (auto [argument, wanted] : zip(call->args(), types)) {
      if (argument->getType() != wanted) {
        Value* source = argument;
        // Clang takes it that any object which is given a result lies on the stack.
        if (auto* cast = dyn_cast<AddrSpaceCastOperator>(source)) {
          source = cast->getPointerOperand();
        }
        argument.set(IRBuilder<>(call).CreateAddrSpaceCast(source, wanted));
      }
    }
    call->setCalledFunction(anew);
  }
  return anew;
}

// So that a local can be moved though such a function takes its address. The optimiser finds the
// stack again where it can.
void generalize_stack_parameters(Module& module) {
  auto points_to_stack = [&](const Argument& parameter) {
    return parameter.getType() == module.getDataLayout().getAllocaPtrType(module.getContext()) &&
           !parameter.hasByValAttr();
  };
  std::vector<std::pair<Function*, Function*>> replaced;
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->hasLocalLinkage() && !function->hasAddressTaken() && !function->isVarArg() &&
        any_of(function->args(), points_to_stack)) {
      replaced.emplace_back(function, with_generic_parameters(*function, points_to_stack));
    }
  }
  for (auto [old, anew] : replaced) {
    for (auto [parameter, generic] : zip(old->args(), anew->args())) {
      redirect(parameter, &generic);
    }
    old->eraseFromParent();
  }
}
GANTRY_PASS("generalize-stack-parameters", generalize_stack_parameters);

}  // namespace

void move_local(AllocaInst& local, Value* place) {
  for (User* user : to_vector(local.users())) {
    if (isa<LifetimeIntrinsic>(user)) {
      cast<Instruction>(user)->eraseFromParent();
    }
  }
  for (AddrSpaceCastInst* cast : all<AddrSpaceCastInst>(*local.getFunction())) {
    if (cast->getType() == local.getType() && cast->stripPointerCasts() == &local) {
      replace(cast, &local);
    }
  }
  redirect(local, place);
  local.eraseFromParent();
}

bool is_copy_for_call(const AllocaInst& local) {
  return local.getName().starts_with(kCopyName);
}

bool derives_address(const User* user) {
  return isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(user);
}

}  // namespace gantry::passes
