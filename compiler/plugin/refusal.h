#pragma once

#include <clang/AST/ASTContext.h>

namespace gantry::plugin {

// Fails the compilation. `text` gives the cause and the way round.
inline void refuse(clang::ASTContext& context, clang::SourceLocation where,
                   const llvm::Twine& text) {
  const clang::PresumedLoc line = context.getSourceManager().getPresumedLoc(where);
  llvm::errs() << "gantry-cc: error: " << line.getFilename() << ':' << line.getLine() << ": "
               << text << '\n';
  clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                        "this cannot be compiled correctly"));
}

}  // namespace gantry::plugin
