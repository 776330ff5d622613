#include "compiler/flang/device/complex_atomics.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace gantry::flang {
namespace {

// Both functions take the size, the object, and then a local of the object's type.
void mend_call(llvm::CallInst& call, llvm::StringRef name) {
  llvm::IRBuilder<> builder(&call);
  auto arguments = llvm::map_to_vector(call.args(), [&](llvm::Value* each) {
    return each->getType()->isPointerTy() ? builder.CreateAddrSpaceCast(each, builder.getPtrTy())
                                          : each;
  });
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(call.getArgOperand(2)->stripPointerCasts())) {
    arguments[0] =
        builder.getInt64(call.getDataLayout().getTypeStoreSize(local->getAllocatedType()));
  }
  auto* type = llvm::FunctionType::get(
      call.getType(), llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType)), false);
  call.replaceAllUsesWith(
      builder.CreateCall(call.getModule()->getOrInsertFunction(name, type), arguments));
  call.eraseFromParent();
}

}  // namespace

void mend_complex_atomics(llvm::Module& module) {
  for (const char* name : {"__atomic_load", "__atomic_compare_exchange"}) {
    llvm::Function* flangs = module.getFunction(name);
    if (flangs == nullptr) {
      continue;
    }
    flangs->setName("");
    for (llvm::User* call : llvm::to_vector(flangs->users())) {
      mend_call(*llvm::cast<llvm::CallInst>(call), name);
    }
    flangs->eraseFromParent();
  }
}

}  // namespace gantry::flang
