// Clang keeps the value of a lastprivate(conditional:) item, and the iteration that assigned it, in
// globals that all teams share and that nothing resets. So the loop's iterations go to one thread,
// in order, and assign the original.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

bool is_conditional(const OMPClause* clause) {
  const auto* last = dyn_cast<OMPLastprivateClause>(clause);
  return last != nullptr && last->getKind() == OMPC_LASTPRIVATE_conditional;
}

const Decl* variable_of(const Stmt* item) {
  return cast<DeclRefExpr>(cast<Expr>(item)->IgnoreParenImpCasts())->getDecl()->getCanonicalDecl();
}

// Whether the loop would work on the variable itself, but for the clause.
bool is_otherwise_shared(const OMPLoopDirective& loop, const Decl* variable) {
  auto names_it = [&](const Stmt* item) { return variable_of(item) == variable; };
  auto copies_it = [&](const auto* clause) { return llvm::any_of(clause->children(), names_it); };
  return !isa<OMPCapturedExprDecl>(variable) && llvm::none_of(loop.counters(), names_it) &&
         llvm::none_of(loop.getClausesOfKind<OMPFirstprivateClause>(), copies_it);
}

bool can_run_in_order(const OMPExecutableDirective& directive) {
  const auto* loop = dyn_cast<OMPLoopDirective>(&directive);
  auto is_shared = [&](const Stmt* item) { return is_otherwise_shared(*loop, variable_of(item)); };
  return loop != nullptr && llvm::all_of(directive.clauses(), [&](OMPClause* clause) {
           return !is_conditional(clause) || llvm::all_of(clause->children(), is_shared);
         });
}

}  // namespace

void run_conditional_loop_in_order(ASTContext& context, OMPExecutableDirective& directive,
                                   FunctionDecl* orphan_of) {
  if (llvm::none_of(directive.clauses(), is_conditional)) {
    return;
  }
  if (!can_run_in_order(directive)) {
    refuse_on_device(
        context, orphan_of, directive.getBeginLoc(),
        "clang miscompiles lastprivate(conditional:) on `sections`, and of a member, a loop's "
        "counter or a firstprivate variable; use it on a loop, with a plain local variable");
    return;
  }
  // A `simd` loop has one thread, and ignores the schedule.
  Expr* iterations = isOpenMPWorksharingDirective(directive.getDirectiveKind())
                         ? cast<OMPLoopDirective>(directive).getNumIterations()
                         : nullptr;
  auto* one_chunk = new (context)
      OMPScheduleClause({}, {}, {}, {}, {}, OMPC_SCHEDULE_dynamic, iterations, nullptr,
                        OMPC_SCHEDULE_MODIFIER_monotonic, {}, OMPC_SCHEDULE_MODIFIER_unknown, {});
  for (OMPClause* const& clause : directive.clauses()) {
    if (is_conditional(clause) || isa<OMPScheduleClause>(clause)) {
      const_cast<OMPClause*&>(clause) = one_chunk;
    }
  }
}

}  // namespace gantry::plugin
