// Two clauses that clang miscompiles ask for no more than what the loop gives when it is serial. So
// its iterations go to one thread, in order, and work on the original variable.
//
// The value of a lastprivate(conditional:) item, and the iteration that assigned it, are kept in
// globals that all teams share and that nothing resets. A scan ignores its item's first value, and
// crashes with under two iterations. Under a plain `for`, each thread scans a buffer of its own.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// A `simd` loop's scan is serial as it is.
bool needs_order(const OMPExecutableDirective& directive, const OMPClause* clause) {
  if (const auto* reduction = dyn_cast<OMPReductionClause>(clause)) {
    return reduction->getModifier() == OMPC_REDUCTION_inscan &&
           isOpenMPWorksharingDirective(directive.getDirectiveKind());
  }
  const auto* last = dyn_cast<OMPLastprivateClause>(clause);
  return last != nullptr && last->getKind() == OMPC_LASTPRIVATE_conditional;
}

// Of an element or a section, the array.
const Decl* variable_of(const Stmt* item) {
  while (!isa<DeclRefExpr>(item)) {
    item = *item->child_begin();
  }
  return cast<DeclRefExpr>(item)->getDecl()->getCanonicalDecl();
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
           return !needs_order(directive, clause) || llvm::all_of(clause->children(), is_shared);
         });
}

// A combined construct's region has captured each scan's buffer, which must therefore still be
// declared. Its lengths were left for the scan to give, and become 1. Null if there is none.
Stmt* declare_scan_buffers(ASTContext& context, OMPExecutableDirective& directive) {
  llvm::SmallVector<Decl*> buffers;
  for (OMPClause* clause : directive.clauses()) {
    auto* scan = dyn_cast<OMPReductionClause>(clause);
    if (scan == nullptr || !isOpenMPParallelDirective(directive.getDirectiveKind()) ||
        !needs_order(directive, scan)) {
      continue;
    }
    for (Expr* buffer : scan->copy_array_temps()) {
      buffers.push_back(cast<DeclRefExpr>(buffer)->getDecl());
      for (const auto* array = context.getAsVariableArrayType(buffer->getType()); array != nullptr;
           array = context.getAsVariableArrayType(array->getElementType())) {
        if (auto* length = dyn_cast<OpaqueValueExpr>(array->getSizeExpr())) {
          ::new (length) OpaqueValueExpr({}, length->getType(), VK_PRValue, OK_Ordinary,
                                         ExpressionBuilder(context, {}).number(1));
        }
      }
    }
  }
  return buffers.empty()
             ? nullptr
             : new (context)
                   DeclStmt(DeclGroupRef::Create(context, buffers.data(), buffers.size()), {}, {});
}

}  // namespace

void run_loop_in_order(ASTContext& context, OMPExecutableDirective& directive,
                       FunctionDecl* orphan_of) {
  if (llvm::none_of(directive.clauses(),
                    [&](OMPClause* clause) { return needs_order(directive, clause); })) {
    return;
  }
  if (!can_run_in_order(directive)) {
    refuse_on_device(
        context, orphan_of, directive.getBeginLoc(),
        "clang miscompiles a scan of a member, and lastprivate(conditional:) on `sections` or of a "
        "member, a loop's counter or a firstprivate variable; use it on a loop, with a plain local "
        "variable");
    return;
  }
  // A `simd` loop has one thread, and ignores the schedule.
  Expr* iterations = isOpenMPWorksharingDirective(directive.getDirectiveKind())
                         ? cast<OMPLoopDirective>(directive).getNumIterations()
                         : nullptr;
  auto* one_chunk = new (context)
      OMPScheduleClause({}, {}, {}, {}, {}, OMPC_SCHEDULE_dynamic, iterations,
                        declare_scan_buffers(context, directive), OMPC_SCHEDULE_MODIFIER_monotonic,
                        {}, OMPC_SCHEDULE_MODIFIER_unknown, {});
  for (OMPClause* const& clause : directive.clauses()) {
    if (needs_order(directive, clause) || isa<OMPScheduleClause>(clause)) {
      const_cast<OMPClause*&>(clause) = one_chunk;
    }
  }
}

}  // namespace gantry::plugin
