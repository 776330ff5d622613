// Arrays and reductions whose length is known only at run time, on GPUs.
//
// For such a reduction clang's helper functions move one element, and refer to values of the
// function that they serve. The block that combines a thread's copy into the original is right,
// and gantry-link has each thread run it in turn where the helpers are null.
#include <clang/Basic/TargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/marks.h"

namespace gantry::plugin {
namespace {

constexpr llvm::StringLiteral kReductionMark = "gantry.runtime-length";

// The field is protected, and has no setter.
struct TargetFields : clang::TargetInfo {
  static constexpr auto kHasVariableLengthArrays = &TargetFields::VLASupported;
};

// Clang allocates a team's copy of a reduction item on entry, before it has computed the length,
// and crashes. It goes by the first declaration there, so that becomes one of a single byte. With a
// thread's allocator the copy does not take that byte for its storage, but is an ordinary array.
void allocate_where_declared(clang::VarDecl& copy) {
  clang::ASTContext& context = copy.getASTContext();
  if (copy.isFirstDecl()) {
    copy.setPreviousDecl(clang::VarDecl::Create(context, copy.getDeclContext(), copy.getLocation(),
                                                copy.getLocation(), copy.getIdentifier(),
                                                context.CharTy, nullptr, clang::SC_None));
  }
  copy.dropAttr<clang::OMPAllocateDeclAttr>();
  copy.addAttr(clang::OMPAllocateDeclAttr::CreateImplicit(
      context, clang::OMPAllocateDeclAttr::OMPThreadMemAlloc, nullptr, nullptr));
}

bool is_reduction(const llvm::CallBase& call) {
  const llvm::StringRef callee = call.getCalledOperand()->getName();
  return callee == "__kmpc_nvptx_parallel_reduce_nowait_v2" ||
         callee == "__kmpc_nvptx_teams_reduce_nowait_v2";
}

// Also any local function that only this one called, as the helpers call the combiner.
void erase_if_unused(llvm::Function& function) {
  function.removeDeadConstantUsers();
  if (!function.use_empty() || !function.hasLocalLinkage()) {
    return;
  }
  llvm::SmallVector<llvm::WeakVH> callees;
  for (llvm::Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
      callees.emplace_back(call->getCalledFunction());
    }
  }
  function.eraseFromParent();
  for (llvm::Value* callee : callees) {
    if (callee != nullptr) {
      erase_if_unused(*cast<llvm::Function>(callee));
    }
  }
}

void remove_helpers(llvm::CallBase& reduction) {
  for (llvm::Use& argument : reduction.args()) {
    if (auto* helper = dyn_cast<llvm::Function>(argument->stripPointerCasts())) {
      argument.set(llvm::Constant::getNullValue(argument->getType()));
      erase_if_unused(*helper);
    }
  }
}

}  // namespace

// gantry-link moves such arrays to the heap.
void accept_variable_length_arrays(clang::TargetInfo& target) {
  target.*TargetFields::kHasVariableLengthArrays = true;
}

void mark_runtime_length_reductions(clang::OMPExecutableDirective& directive) {
  for (const auto* clause : directive.getClausesOfKind<clang::OMPReductionClause>()) {
    for (const clang::Expr* copy : clause->privates()) {
      if (copy == nullptr || !copy->getType()->isVariablyModifiedType()) {
        continue;
      }
      auto* variable = const_cast<clang::VarDecl*>(
          cast<clang::VarDecl>(cast<clang::DeclRefExpr>(copy)->getDecl()));
      mark(*variable, kReductionMark);
      if (isOpenMPTeamsDirective(directive.getDirectiveKind())) {
        allocate_where_declared(*variable);
      }
    }
  }
}

// Any other reduction in the same function goes the same way, which is slower but as right.
void serialise_runtime_length_reductions(llvm::Module& gpu) {
  for (const Mark& copy : take_marks(gpu, kReductionMark)) {
    for (llvm::Instruction& instruction : instructions(*copy.function)) {
      auto* call = dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && is_reduction(*call)) {
        remove_helpers(*call);
      }
    }
  }
}

}  // namespace gantry::plugin
