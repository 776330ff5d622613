// A local whose address other threads may see comes from __kmpc_alloc_shared, to which clang does
// not pass the variable's alignment.
#include <llvm/IR/IRBuilder.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/marks.h"

namespace gantry::plugin {
namespace {

constexpr llvm::StringLiteral kAlignmentMark = "gantry.align.";
constexpr int64_t kSharedAlignment = 16;

bool is_call_of(const llvm::Value* value, llvm::StringRef name) {
  const auto* call = dyn_cast<llvm::CallBase>(value);
  return call != nullptr && call->getCalledOperand()->getName() == name;
}

void add_to_argument(llvm::CallBase& call, unsigned argument, uint64_t bytes) {
  llvm::IRBuilder<> builder(&call);
  call.setArgOperand(argument,
                     builder.CreateAdd(call.getArgOperand(argument), builder.getInt64(bytes)));
}

void align_within_larger_block(llvm::CallInst& allocation, uint64_t alignment) {
  const llvm::SmallVector<llvm::User*> users(allocation.users());
  add_to_argument(allocation, 0, alignment);
  allocation.removeRetAttr(llvm::Attribute::Alignment);
  llvm::IRBuilder<> builder(allocation.getNextNode());
  llvm::Value* address = builder.CreatePtrToInt(&allocation, builder.getInt64Ty());
  llvm::Value* aligned = builder.CreatePtrAdd(
      &allocation, builder.CreateAnd(builder.CreateNeg(address), alignment - 1));
  for (llvm::User* user : users) {
    if (is_call_of(user, "__kmpc_free_shared")) {
      add_to_argument(*cast<llvm::CallBase>(user), 1, alignment);
    } else {
      user->replaceUsesOfWith(&allocation, aligned);
    }
  }
}

}  // namespace

void mark_aligned_local(clang::VarDecl& variable) {
  if (!variable.hasLocalStorage() || variable.getType()->isReferenceType()) {
    return;
  }
  const int64_t alignment = variable.getASTContext().getDeclAlign(&variable).getQuantity();
  if (alignment > kSharedAlignment) {
    mark(variable, kAlignmentMark + llvm::Twine(alignment));
  }
}

void align_shared_locals(llvm::Module& gpu) {
  llvm::MapVector<llvm::CallInst*, uint64_t> alignments;
  for (const Mark& local : take_marks(gpu, kAlignmentMark)) {
    if (is_call_of(local.storage, "__kmpc_alloc_shared")) {
      uint64_t& alignment = alignments[cast<llvm::CallInst>(local.storage)];
      alignment = std::max<uint64_t>(alignment, std::stoull(local.rest));
    }
  }
  for (const auto& [allocation, alignment] : alignments) {
    align_within_larger_block(*allocation, alignment);
  }
}

}  // namespace gantry::plugin
