// Arrays and reductions whose length is known only at run time, on GPUs.
//
// For such a reduction clang's helper functions move one element, and refer to values of the
// function that they serve. The block that combines a thread's copy into the original is right,
// and gantry-link has each thread run it in turn where the helpers are null.
#include <clang/Basic/TargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/marks/marks.h"
#include "compiler/plugin/captures.h"
#include "compiler/plugin/corrections.h"

namespace gantry::plugin {
namespace {

// The field is protected, and has no setter.
struct TargetFields : clang::TargetInfo {
  static constexpr auto kHasVariableLengthArrays = &TargetFields::VLASupported;
};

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
  for (clang::OMPClause* clause : directive.clauses()) {
    for (clang::VarDecl* copy : private_copies(*clause)) {
      if (isa<clang::OMPReductionClause>(clause) && copy->getType()->isVariablyModifiedType()) {
        copy->addAttr(clang::AnnotateAttr::CreateImplicit(copy->getASTContext(),
                                                          marks::kRuntimeLength, nullptr, 0));
      }
    }
  }
}

// Clang hands a task reduction's length to its initialiser and combiner in a thread-local variable,
// which no GPU has. The runtime calls neither, so one variable will do for all threads.
void drop_lengths_of_task_reductions(llvm::Module& gpu) {
  for (llvm::GlobalVariable& length : gpu.globals()) {
    if (!length.getName().starts_with("reduction_size") ||
        !length.getName().contains("_artificial")) {
      continue;
    }
    length.setThreadLocal(false);
    length.setLinkage(llvm::GlobalValue::InternalLinkage);
    for (llvm::SmallVector<llvm::User*> users(length.users()); !users.empty();) {
      llvm::User* user = users.pop_back_val();
      if (auto* lookup = dyn_cast<llvm::CallInst>(user)) {
        lookup->replaceAllUsesWith(llvm::ConstantExpr::getPointerCast(&length, lookup->getType()));
        lookup->eraseFromParent();
      } else if (isa<llvm::ConstantExpr>(user)) {
        llvm::append_range(users, user->users());
      }
    }
  }
}

// Any other reduction in the same function goes the same way, which is slower but as right.
void serialise_runtime_length_reductions(llvm::Module& gpu) {
  marks::take(gpu, marks::kRuntimeLength, [](const marks::Mark& mark) {
    for (llvm::Instruction& instruction : instructions(*mark.place->getFunction())) {
      auto* call = dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && is_reduction(*call)) {
        remove_helpers(*call);
      }
    }
  });
}

}  // namespace gantry::plugin
