#include "compiler/passes/fortran/shared_locals.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace gantry::passes {
namespace {

std::vector<llvm::AllocaInst*> escaping_locals(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> locals;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && llvm::PointerMayBeCaptured(local, true)) {
      locals.push_back(local);
    }
  }
  return locals;
}

// On AMD the stack has an address space of its own, and is reached only through casts.
void redirect(llvm::AllocaInst& local, llvm::Value& generic) {
  for (llvm::Use& use : llvm::make_early_inc_range(local.uses())) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (llvm::isa<llvm::AddrSpaceCastInst>(user)) {
      user->replaceAllUsesWith(&generic);
      user->eraseFromParent();
    } else {
      use.set(&generic);
    }
  }
}

}  // namespace

bool can_share_locals(llvm::Function& function) {
  return llvm::all_of(escaping_locals(function), [](const llvm::AllocaInst* local) {
    return llvm::isa<llvm::Constant>(local->getArraySize());
  });
}

void share_locals(llvm::Function& function) {
  const std::vector<llvm::AllocaInst*> locals = escaping_locals(function);
  if (locals.empty()) {
    return;
  }
  llvm::Module& module = *function.getParent();
  std::vector<uint64_t> offsets;
  uint64_t bytes = 0;
  for (const llvm::AllocaInst* local : locals) {
    offsets.push_back(llvm::alignTo(bytes, local->getAlign()));
    const auto size = local->getAllocationSize(module.getDataLayout());
    bytes = offsets.back() + size.value_or(llvm::TypeSize::getZero());
  }

  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Value* size = builder.getInt64(bytes);
  llvm::CallInst* frame = builder.CreateCall(
      module.getOrInsertFunction("__kmpc_alloc_shared", pointer, size->getType()), size);
  constexpr uint64_t kHeapAlignment = 16;
  frame->addRetAttr(
      llvm::Attribute::getWithAlignment(module.getContext(), llvm::Align(kHeapAlignment)));
  for (size_t i = 0; i < locals.size(); ++i) {
    builder.SetInsertPoint(frame->getNextNode());
    redirect(*locals[i], *builder.CreatePtrAdd(frame, builder.getInt64(offsets[i])));
    locals[i]->eraseFromParent();
  }
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) {
      builder.SetInsertPoint(block.getTerminator());
      builder.CreateCall(module.getOrInsertFunction("__kmpc_free_shared", builder.getVoidTy(),
                                                    pointer, size->getType()),
                         {frame, size});
    }
  }
}

}  // namespace gantry::passes
