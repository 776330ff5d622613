// Carries a fact about a local variable from the syntax tree to the module, as an annotation.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/IR/Module.h>

namespace gantry::plugin {

void mark(clang::VarDecl& variable, const llvm::Twine& text);

struct Mark {
  llvm::Function* function;
  llvm::Value* storage;
  std::string rest;  // of the text, after the prefix
};

// Removes the marks whose text starts with `prefix`.
std::vector<Mark> take_marks(llvm::Module& module, llvm::StringRef prefix);

}  // namespace gantry::plugin
