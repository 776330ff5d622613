// Clang copies a firstprivate variable-length array into a target task that has no room for it.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// The clause for which clang wraps the region in a task, if any.
const OMPClause* cause_of_task(const ASTContext& context, const OMPExecutableDirective& directive) {
  const bool limit_needs_task =
      context.getLangOpts().OpenMP >= 51 && needsTaskBasedThreadLimit(directive.getDirectiveKind());
  for (const OMPClause* clause : directive.clauses()) {
    if (isa<OMPNowaitClause, OMPDependClause, OMPInReductionClause>(clause) ||
        (limit_needs_task && isa<OMPThreadLimitClause>(clause))) {
      return clause;
    }
  }
  return nullptr;
}

}  // namespace

void refuse_array_in_task(ASTContext& context, OMPExecutableDirective& directive) {
  const OMPClause* cause = cause_of_task(context, directive);
  if (cause == nullptr || !isOpenMPTargetExecutionDirective(directive.getDirectiveKind())) {
    return;
  }
  for (const auto* clause : directive.getClausesOfKind<OMPFirstprivateClause>()) {
    for (const Expr* item : llvm::make_range(clause->varlist_begin(), clause->varlist_end())) {
      if (!item->getType()->isArrayType() || item->getType()->isConstantSizeType()) {
        continue;
      }
      const StringRef name = cast<DeclRefExpr>(item->IgnoreParenImpCasts())->getDecl()->getName();
      refuse(context, directive.getBeginLoc(),
             "the variable-length array '" + name + "' is firstprivate in a region with `" +
                 llvm::omp::getOpenMPClauseName(cause->getClauseKind()) +
                 "`, and clang leaves no room for it in the region's task; use map(to: " + name +
                 ") instead");
    }
  }
}

}  // namespace gantry::plugin
