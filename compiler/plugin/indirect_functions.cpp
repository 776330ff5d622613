// Gives the device every `indirect` function that the host may point to.
//
// Clang compiles a static or inline function for the device only if device code names it, and any
// function only if it was `declare target` by the end of its definition. It then finds the host's
// entry without an address, and stops.
#include <clang/AST/ASTConsumer.h>

#include "compiler/plugin/corrections.h"

namespace gantry::plugin {

void emit_indirect_functions(clang::CompilerInstance& compiler,
                             llvm::ArrayRef<clang::FunctionDecl*> functions) {
  clang::ASTContext& context = compiler.getASTContext();
  for (clang::FunctionDecl* function : functions) {
    const auto declared = clang::OMPDeclareTargetDeclAttr::getActiveAttr(function);
    if (declared && (*declared)->getIndirect() &&
        (function->isUsed() || context.DeclMustBeEmitted(function))) {
      function->addAttr(clang::UsedAttr::CreateImplicit(context));
      compiler.getASTConsumer().HandleTopLevelDecl(clang::DeclGroupRef(function));
    }
  }
}

}  // namespace gantry::plugin
