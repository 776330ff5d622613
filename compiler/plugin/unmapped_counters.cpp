// A scalar that no clause names is firstprivate to a target region, and shared by the region's
// teams and threads. Clang gives each team a copy instead, and in a combined construct each thread.
// Only a program that reads back what others have added can tell.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

bool makes_copies(const ASTContext& context, const OMPExecutableDirective& directive) {
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  if (isOpenMPTargetExecutionDirective(kind) && isOpenMPParallelDirective(kind)) {
    return true;
  }
  // A clause's first child is its number.
  const auto* teams = directive.getSingleClause<OMPNumTeamsClause>();
  Expr::EvalResult count;
  const bool has_one_team = teams != nullptr &&
                            cast<Expr>(*teams->children().begin())->EvaluateAsInt(count, context) &&
                            count.Val.getInt() == 1;
  return isOpenMPTeamsDirective(kind) && !has_one_team;
}

}  // namespace

void refuse_unmapped_counter(ASTContext& context, OMPExecutableDirective& directive,
                             llvm::ArrayRef<OMPExecutableDirective*> enclosing) {
  auto* atomic = dyn_cast<OMPAtomicDirective>(&directive);
  if (atomic == nullptr || !atomic->hasClausesOfKind<OMPCaptureClause>()) {
    return;
  }
  const auto* name = dyn_cast<DeclRefExpr>(atomic->getX()->IgnoreParenImpCasts());
  bool is_copied = false;
  for (const OMPExecutableDirective* outer : llvm::reverse(enclosing)) {
    is_copied = is_copied || makes_copies(context, *outer);
    for (const OMPClause* clause : outer->clauses()) {
      if (name == nullptr || !isOpenMPPrivate(clause->getClauseKind()) ||
          !lists(clause, name->getDecl())) {
        continue;
      }
      if (is_copied && clause->isImplicit() &&
          isOpenMPTargetExecutionDirective(outer->getDirectiveKind())) {
        const StringRef counter = name->getDecl()->getName();
        refuse(context, name->getLocation(),
               "'" + counter + "' is not mapped, so clang would not share it among the threads " +
                   "that update it here; add map(to: " + counter + ") to the target construct");
      }
      return;
    }
  }
}

}  // namespace gantry::plugin
