// For NVIDIA's GPUs clang returns a structure as one value, however large. LLVM takes such a value
// apart, in time that grows with the square of its size, and the link would not end.
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr uint64_t kMostBytesAsValue = 1 << 10;

bool is_large(Type* type, const DataLayout& layout) {
  return type->isAggregateType() && layout.getTypeAllocSize(type) > kMostBytesAsValue;
}

// The result's address comes last, so that the other parameters keep their attributes.
FunctionType* with_address_of_result(const FunctionType& type) {
  SmallVector<Type*> parameters(type.params());
  parameters.push_back(PointerType::getUnqual(type.getContext()));
  return FunctionType::get(Type::getVoidTy(type.getContext()), parameters, false);
}

// Has the users of a part of a result find it in memory.
void read_from(Value* address, Instruction& part) {
  const DataLayout& layout = part.getDataLayout();
  for (User* user : make_early_inc_range(part.users())) {
    IRBuilder<> builder(cast<Instruction>(user));
    if (auto* store = dyn_cast<StoreInst>(user)) {
      builder.CreateMemCpy(store->getPointerOperand(), store->getAlign(), address, {},
                           layout.getTypeStoreSize(part.getType()));
      store->eraseFromParent();
    } else if (auto* field = dyn_cast<ExtractValueInst>(user)) {
      SmallVector<Value*> indices = {builder.getInt32(0)};
      for (const unsigned index : field->indices()) {
        indices.push_back(builder.getInt32(index));
      }
      read_from(builder.CreateInBoundsGEP(part.getType(), address, indices), *field);
    }
  }
  if (!part.use_empty()) {
    part.replaceAllUsesWith(IRBuilder<>(&part).CreateAlignedLoad(part.getType(), address, Align()));
  }
  part.eraseFromParent();
}

void pass_address(CallInst& call) {
  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments(call.args());
  arguments.push_back(make_local(builder, call.getType()));
  CallInst* made = builder.CreateCall(with_address_of_result(*call.getFunctionType()),
                                      call.getCalledOperand(), arguments);
  made->setAttributes(
      call.getAttributes().removeAttributesAtIndex(call.getContext(), AttributeList::ReturnIndex));
  made->removeFnAttr(Attribute::Memory);
  read_from(arguments.back(), call);
}

void take_address(Function& old) {
  LLVMContext& context = old.getContext();
  old.setAttributes(
      old.getAttributes().removeAttributesAtIndex(context, AttributeList::ReturnIndex));
  old.removeFnAttr(Attribute::Memory);
  Function* function =
      append_parameter(old, PointerType::getUnqual(context), Type::getVoidTy(context));
  Value* result = std::prev(function->arg_end());
  for (ReturnInst* end : all<ReturnInst>(*function)) {
    Value* value = end->getReturnValue();
    ReturnInst* plain = IRBuilder<>(end).CreateRetVoid();
    end->eraseFromParent();
    if (auto* load = dyn_cast<LoadInst>(value); load != nullptr && load->use_empty()) {
      IRBuilder<>(load).CreateMemCpy(result, {}, load->getPointerOperand(), load->getAlign(),
                                     load->getDataLayout().getTypeStoreSize(load->getType()));
      load->eraseFromParent();
    } else {
      IRBuilder<>(plain).CreateAlignedStore(value, result, Align());
    }
  }
}

// A function that is only declared is machine code, whose convention stands.
void return_large_results_in_memory(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  for (CallInst* call : all<CallInst>(module)) {
    const Function* callee = call->getCalledFunction();
    if (is_large(call->getType(), layout) && !call->getFunctionType()->isVarArg() &&
        (callee == nullptr || !callee->isDeclaration())) {
      pass_address(*call);
    }
  }
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (is_large(function->getReturnType(), layout) && !function->isVarArg() &&
        !function->isDeclaration()) {
      take_address(*function);
    }
  }
}
GANTRY_PASS("return-results-in-memory", return_large_results_in_memory);

}  // namespace
}  // namespace gantry::passes
