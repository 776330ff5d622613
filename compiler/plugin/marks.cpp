#include "compiler/plugin/marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace gantry::plugin {

void mark(clang::VarDecl& variable, const llvm::Twine& text) {
  variable.addAttr(
      clang::AnnotateAttr::CreateImplicit(variable.getASTContext(), text.str(), nullptr, 0));
}

std::vector<Mark> take_marks(llvm::Module& module, llvm::StringRef prefix) {
  std::vector<Mark> marks;
  llvm::SmallPtrSet<llvm::GlobalVariable*, 4> strings;
  for (llvm::Function& intrinsic : module) {
    if (intrinsic.getIntrinsicID() != llvm::Intrinsic::var_annotation) {
      continue;
    }
    for (llvm::User* user : llvm::make_early_inc_range(intrinsic.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      llvm::StringRef text;
      if (!getConstantStringInfo(call->getArgOperand(1), text) || !text.consume_front(prefix)) {
        continue;
      }
      marks.push_back(
          {call->getFunction(), call->getArgOperand(0)->stripPointerCasts(), text.str()});
      // The text, and the name of the source file.
      for (const unsigned operand : {1, 2}) {
        strings.insert(cast<llvm::GlobalVariable>(call->getOperand(operand)->stripPointerCasts()));
      }
      call->eraseFromParent();
    }
  }
  for (llvm::GlobalVariable* string : strings) {
    string->removeDeadConstantUsers();
    if (string->use_empty()) {
      string->eraseFromParent();
    }
  }
  return marks;
}

}  // namespace gantry::plugin
