// Refuses the context selectors that clang would match wrongly.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Lex/Token.h>

namespace gantry::plugin {

class SelectorChecker {
 public:
  // Give it each token as the parser first reads it.
  void watch(clang::ASTContext& context, const clang::Token& token);
  // Call it at the end of the file.
  void check_conditions(clang::ASTContext& context);

 private:
  enum class Within { kCode, kDirective, kTargetDeviceName, kTargetDevice };

  Within within_ = Within::kCode;
  bool in_metadirective_ = false;
  llvm::DenseSet<clang::SourceLocation> metadirective_tokens_;
};

}  // namespace gantry::plugin
