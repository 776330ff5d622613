#include "compiler/plugin/refusal.h"

#include <clang/AST/Attr.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>

namespace gantry::plugin {
namespace {

using namespace clang;

constexpr llvm::StringLiteral kRefusalPrefix = "gantry-cc: error: ";
constexpr char kRefusalSummary[] = "this cannot be compiled correctly";

std::string refusal_at(ASTContext& context, SourceLocation where, const llvm::Twine& text) {
  return kRefusalPrefix.str() + at_line(context, where, text);
}

}  // namespace

std::string at_line(ASTContext& context, SourceLocation where, const llvm::Twine& text) {
  const PresumedLoc line = context.getSourceManager().getPresumedLoc(where);
  return (line.getFilename() + (":" + llvm::Twine(line.getLine())) + ": " + text).str();
}

void refuse(ASTContext& context, SourceLocation where, const llvm::Twine& text) {
  llvm::errs() << refusal_at(context, where, text) << '\n';
  DiagnosticsEngine& diagnostics = context.getDiagnostics();
  diagnostics.Report(where, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, kRefusalSummary));
}

void refuse_on_device(ASTContext& context, FunctionDecl* orphan_of, SourceLocation where,
                      const llvm::Twine& text) {
  if (orphan_of == nullptr) {
    refuse(context, where, text);
  } else {
    orphan_of->addAttr(
        AnnotateAttr::CreateImplicit(context, refusal_at(context, where, text), nullptr, 0));
  }
}

void report_refused_functions(llvm::Module& device) {
  const llvm::GlobalVariable* annotations = device.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) {
    return;
  }
  for (const llvm::Use& annotation : annotations->getInitializer()->operands()) {
    llvm::StringRef text;
    if (getConstantStringInfo(cast<llvm::Constant>(annotation)->getOperand(1), text) &&
        text.starts_with(kRefusalPrefix)) {
      llvm::errs() << text << '\n';
      device.getContext().emitError(kRefusalSummary);
    }
  }
}

}  // namespace gantry::plugin
