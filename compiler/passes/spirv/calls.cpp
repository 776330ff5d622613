// Rewrites the kinds of call that SPIR-V lacks. All of these work on a whole program, in flat form.
#include <llvm/Support/DJB.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/callbacks.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// An odd number would read as a virtual function in a pointer to a member.
constexpr uint64_t kAddressStep = 16;

// Each further argument takes whole slots of 8 bytes.
uint64_t slots_of(const DataLayout& layout, Type* type) {
  return divideCeil(layout.getTypeAllocSize(type), sizeof(uint64_t));
}

void pack_arguments(CallInst* call) {
  IRBuilder<> builder(call);
  const DataLayout& layout = call->getDataLayout();
  const unsigned fixed = call->getFunctionType()->getNumParams();
  uint64_t slots = 1;
  for (Value* argument : drop_begin(call->args(), fixed)) {
    slots += slots_of(layout, argument->getType());
  }
  Value* pack = make_local(builder, ArrayType::get(builder.getInt64Ty(), slots));
  uint64_t slot = 0;
  for (Value* argument : drop_begin(call->args(), fixed)) {
    builder.CreateAlignedStore(
        argument, builder.CreateConstGEP1_64(builder.getInt64Ty(), pack, slot), Align(8));
    slot += slots_of(layout, argument->getType());
  }
  SmallVector<Value*> arguments(call->arg_begin(), call->arg_begin() + fixed);
  arguments.push_back(pack);
  SmallVector<Type*> types(call->getFunctionType()->params());
  types.push_back(pack->getType());
  replace(call, builder.CreateCall(FunctionType::get(call->getType(), types, false),
                                   call->getCalledOperand(), arguments));
}

// A va_list is a pointer to the next slot.
void lower_list_operation(Instruction* instruction) {
  IRBuilder<> builder(instruction);
  if (auto* start = dyn_cast<VAStartInst>(instruction)) {
    builder.CreateStore(std::prev(start->getFunction()->arg_end()), start->getArgList());
    start->eraseFromParent();
  } else if (auto* copy = dyn_cast<VACopyInst>(instruction)) {
    builder.CreateStore(builder.CreateLoad(builder.getPtrTy(), copy->getSrc()), copy->getDest());
    copy->eraseFromParent();
  } else if (isa<VAEndInst>(instruction)) {
    instruction->eraseFromParent();
  } else if (auto* next = dyn_cast<VAArgInst>(instruction)) {
    Value* slot = builder.CreateLoad(builder.getPtrTy(), next->getPointerOperand());
    const uint64_t slots = slots_of(next->getDataLayout(), next->getType());
    builder.CreateStore(builder.CreateConstGEP1_64(builder.getInt64Ty(), slot, slots),
                        next->getPointerOperand());
    replace(next, builder.CreateAlignedLoad(next->getType(), slot, Align(8)));
  }
}

// The OpenMP runtime passes integers to a region's body as pointers.
bool can_pass(Type* given, Type* wanted) {
  auto is_word = [](Type* type) { return type->isPointerTy() || type->isIntegerTy(64); };
  return given == wanted || (is_word(given) && is_word(wanted));
}

bool can_call(const CallInst& call, const Function& callee) {
  if (call.arg_size() != callee.arg_size()) {
    return false;
  }
  // The runtime ignores what a task's entry returns.
  if (!call.getType()->isVoidTy() && !can_pass(callee.getReturnType(), call.getType())) {
    return false;
  }
  return all_of(callee.args(), [&](const Argument& parameter) {
    return can_pass(call.getArgOperand(parameter.getArgNo())->getType(), parameter.getType());
  });
}

// Above the host's addresses, and apart from other images' numbers. A pointer that another image
// has made then traps, where it would call the wrong function.
uint64_t first_address_of(const Module& module) {
  uint32_t hash = 0;
  for (const Function& function : module) {
    hash = djbHash(function.getName(), hash);
  }
  return uint64_t{1} << 52 | uint64_t{hash} << 20;
}

class Dispatcher {
 public:
  explicit Dispatcher(Module& module) : module_(module), first_(first_address_of(module)) {
    for (Function& function : module) {
      function.removeDeadConstantUsers();
      if (!function.isIntrinsic() && function.hasAddressTaken()) {
        targets_.push_back(&function);
      }
    }
  }

  void run() {
    for (Function& function : module_) {
      FunctionSet reachable;
      for (CallInst* call : all<CallInst>(function)) {
        if (call->getCalledFunction() == nullptr && !call->isInlineAsm()) {
          if (reachable.empty()) {
            reachable = reachable_from(function);
          }
          dispatch(call, reachable);
        }
      }
    }
    for (auto [index, target] : enumerate(targets_)) {
      const std::vector<CallInst*> calls = calls_of(target);
      target->replaceAllUsesWith(ConstantExpr::getIntToPtr(address(index), target->getType()));
      for (CallInst* call : calls) {
        call->setCalledOperand(target);
      }
    }
  }

 private:
  ConstantInt* address(size_t index) const {
    return ConstantInt::get(Type::getInt64Ty(module_.getContext()), first_ + index * kAddressStep);
  }

  static bool may_be_target(const CallInst& call, Function* target, const FunctionSet& reachable) {
    if (isa<Function>(call.getCalledOperand())) {
      return call.getCalledOperand() == target;
    }
    return !is_callback(*target) || reachable.contains(target);
  }

  void dispatch(CallInst* call, const FunctionSet& reachable) {
    BasicBlock* before = call->getParent();
    BasicBlock* after = before->splitBasicBlock(call);
    auto new_block = [&] {
      return BasicBlock::Create(call->getContext(), "", call->getFunction(), after);
    };
    before->getTerminator()->eraseFromParent();

    IRBuilder<> builder(call);
    PHINode* result = call->use_empty() ? nullptr : builder.CreatePHI(call->getType(), 0);
    builder.SetInsertPoint(before);
    SwitchInst* choice = builder.CreateSwitch(
        builder.CreatePtrToInt(call->getCalledOperand(), builder.getInt64Ty()), new_block());
    builder.SetInsertPoint(choice->getDefaultDest());
    builder.CreateIntrinsic(Intrinsic::trap, {});
    builder.CreateUnreachable();

    for (auto [index, target] : enumerate(targets_)) {
      if (!may_be_target(*call, target, reachable) || !can_call(*call, *target)) {
        continue;
      }
      builder.SetInsertPoint(new_block());
      choice->addCase(address(index), builder.GetInsertBlock());
      SmallVector<Value*> arguments;
      for (auto [given, wanted] : zip(call->args(), target->args())) {
        arguments.push_back(builder.CreateBitOrPointerCast(given, wanted.getType()));
      }
      CallInst* direct = builder.CreateCall(target, arguments);
      direct->setCallingConv(target->getCallingConv());
      if (result != nullptr) {
        result->addIncoming(builder.CreateBitOrPointerCast(direct, call->getType()),
                            builder.GetInsertBlock());
      }
      builder.CreateBr(after);
    }
    replace(call, result);
    if (result != nullptr && result->getNumIncomingValues() == 0) {
      replace(result, PoisonValue::get(result->getType()));
    }
  }

  Module& module_;
  const uint64_t first_;
  std::vector<Function*> targets_;
};

// Has callees copy the structures that they take by value. A kernel is given its copy.
void lower_by_value_parameters(Module& module) {
  for (Function& function : module) {
    for (Argument& parameter : function.args()) {
      if (parameter.hasByValAttr() && !function.isDeclaration() && !is_kernel(function)) {
        copy_to_local(parameter);
        parameter.removeAttr(Attribute::ByVal);
      }
    }
  }
  for (CallInst* call : all<CallInst>(module)) {
    for (unsigned i = 0; i < call->arg_size(); ++i) {
      call->removeParamAttr(i, Attribute::ByVal);
    }
  }
}
GANTRY_PASS("lower-by-value", lower_by_value_parameters);

// Moves the runtime's indirect calls into the functions that start regions and tasks, where
// lower-function-pointers can tell which callbacks each may reach.
void inline_callers_of_callbacks(Module& module) {
  auto calls_back = [](Function& function) {
    return function.hasFnAttribute(kRuntimeAttribute) && !calls_of(&function).empty() &&
           any_of(all<CallInst>(function), std::mem_fn(&CallInst::isIndirectCall));
  };
  // A runtime function into which one is inlined makes indirect calls in turn, so the search
  // restarts.
  for (auto found = find_if(module, calls_back); found != module.end();
       found = find_if(module, calls_back)) {
    found->removeFnAttr(kRuntimeAttribute);
    for (CallInst* call : calls_of(&*found)) {
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
  }
}
GANTRY_PASS("inline-callback-callers", inline_callers_of_callbacks);

// Makes the address of a function a number, and an indirect call a choice among direct ones.
// Function pointers are an extension in SPIR-V, and the back end cannot put them in a table.
void lower_function_pointers(Module& module) {
  Dispatcher(module).run();
}
GANTRY_PASS("lower-function-pointers", lower_function_pointers);

}  // namespace

void lower_variadic_calls(Module& module) {
  for (CallInst* call : all<CallInst>(module)) {
    if (call->getFunctionType()->isVarArg() && !isa<IntrinsicInst>(call)) {
      pack_arguments(call);
    }
  }
  for (Function& function : make_early_inc_range(module)) {
    if (function.isVarArg() && !function.isIntrinsic()) {
      append_parameter(function, PointerType::getUnqual(module.getContext()));
    }
  }
  for_each(all(module), lower_list_operation);
}

}  // namespace gantry::passes
