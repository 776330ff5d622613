// A scalar that no clause names is firstprivate to a target region, and shared by the region's
// teams and threads. Clang gives each team a copy instead, and in a combined construct each thread.
//
// Many programs count on that, for a temporary that they have forgotten to make private. So a
// scalar gets a single copy for the whole kernel only where a program without a race could tell.
// That takes a store, and a read that follows an acquire with no store of the reader's own in
// between. And since stores may not race, some thread has to acquire before its first.
#include "compiler/marks/marks.h"
#include "compiler/plugin/captures.h"
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/flow.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

bool is_acquiring_call(const Stmt& statement) {
  const auto* call = dyn_cast<CallExpr>(&statement);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  const StringRef name = callee != nullptr && callee->getIdentifier() ? callee->getName() : "";
  return isa<AtomicExpr>(statement) || name.starts_with("__sync_") ||
         name.ends_with("atomic_thread_fence") ||
         (name.starts_with("omp_") && name.ends_with("_lock"));
}

// Where a thread can come to see what has been stored by one with another copy of the variable.
struct Acquires {
  const VarDecl* variable;
  // Whether the threads that a barrier of the region's own stops have copies of their own.
  bool at_barriers;
  bool at_any_call;

  Boundary operator()(const Stmt& statement, bool is_nested) const {
    const auto* directive = dyn_cast<OMPExecutableDirective>(&statement);
    if (directive == nullptr) {
      return is_acquiring_call(statement) ||
                     (at_any_call && isa<CallExpr, CXXConstructExpr>(statement))
                 ? Boundary::kAtEnd
                 : Boundary::kNone;
    }
    if (const auto* atomic = dyn_cast<OMPAtomicDirective>(directive)) {
      const auto* name = dyn_cast<DeclRefExpr>(atomic->getX()->IgnoreParenImpCasts());
      return name != nullptr && name->getDecl() == variable           ? Boundary::kAtStart
             : atomic->getV() != nullptr || atomic->getR() != nullptr ? Boundary::kAtEnd
                                                                      : Boundary::kNone;
    }
    if (isa<OMPCriticalDirective, OMPFlushDirective>(directive) ||
        (!is_nested && isa<OMPOrderedDirective>(directive))) {
      return Boundary::kAtStart;
    }
    const OpenMPDirectiveKind kind = directive->getDirectiveKind();
    const bool ends_in_barrier =
        isa<OMPBarrierDirective, OMPScopeDirective, OMPGenericLoopDirective>(directive) ||
        (isOpenMPWorksharingDirective(kind) && !isOpenMPParallelDirective(kind));
    return at_barriers && !is_nested && ends_in_barrier &&
                   !directive->hasClausesOfKind<OMPNowaitClause>()
               ? Boundary::kAtEnd
               : Boundary::kNone;
  }
};

Flow follow_in_region(const OMPExecutableDirective& target, const Acquires& acquires) {
  const Stmt& region = *target.getRawStmt();
  // A team's threads meet between its chunks.
  const bool has_chunks = isOpenMPParallelDirective(target.getDirectiveKind()) &&
                          target.hasClausesOfKind<OMPDistScheduleClause>();
  return follow(*acquires.variable, region, [&](const Stmt& statement, bool is_nested) {
    return has_chunks && &statement == &region ? Boundary::kAtStart
                                               : acquires(statement, is_nested);
  });
}

bool passes_between_threads(const Flow& flow) {
  return flow.is_stored && flow.is_read_beyond && flow.is_unset_beyond;
}

// The link sees the functions that the region calls, and refuses it if they do synchronise.
void mark_for_link(ASTContext& context, const OMPExecutableDirective& target,
                   const Acquires& acquires, bool is_lent) {
  const StringRef name = acquires.variable->getName();
  const std::string refusal = at_line(
      context, target.getBeginLoc(),
      "'" + name + "' is in no clause, so clang gives threads their own copies; add " +
          "map(to: " + name + ") if they share it, and otherwise firstprivate(" + name + ")");
  // A device's kernel has a first parameter of the runtime's.
  VarDecl* bearer = target.getCapturedStmt(llvm::omp::OMPD_target)->getCapturedDecl()->getParam(0);
  for (auto [kind, applies] :
       {std::pair(marks::kNoAcquire, true), std::pair(marks::kNoBarrier, acquires.at_barriers),
        std::pair(marks::kNoAtomic, is_lent)}) {
    if (applies) {
      bearer->addAttr(AnnotateAttr::CreateImplicit(context, kind.str() + refusal, nullptr, 0));
    }
  }
}

bool must_be_shared(ASTContext& context, const OMPExecutableDirective& target,
                    const VarDecl& variable) {
  const QualType type = variable.getType().getNonReferenceType();
  if (type->isPointerType() || type.isConstQualified()) {
    return false;
  }
  Acquires acquires = {.variable = &variable,
                       .at_barriers = isa<OMPTargetParallelDirective>(target),
                       .at_any_call = false};
  if (passes_between_threads(follow_in_region(target, acquires))) {
    return true;
  }
  acquires.at_any_call = true;
  const Flow flow = follow_in_region(target, acquires);
  if (passes_between_threads(flow) && context.getLangOpts().OpenMPIsTargetDevice) {
    mark_for_link(context, target, acquires, flow.is_lent);
  }
  return false;
}

bool has_several_teams(const ASTContext& context, const OMPExecutableDirective& target) {
  const OMPExecutableDirective* teams = teams_of(target);
  if (teams == nullptr) {
    return false;
  }
  // A clause's first child is its number.
  const auto* clause = teams->getSingleClause<OMPNumTeamsClause>();
  Expr::EvalResult count;
  return clause == nullptr ||
         !cast<Expr>(*clause->children().begin())->EvaluateAsInt(count, context) ||
         count.Val.getInt() != 1;
}

OMPClause* without(ASTContext& context, OMPFirstprivateClause& clause,
                   llvm::function_ref<bool(const VarDecl*)> is_dropped) {
  llvm::SmallVector<Expr*> items;
  llvm::SmallVector<Expr*> copies;
  llvm::SmallVector<Expr*> sources;
  for (auto [item, copy, source] :
       llvm::zip(clause.children(), clause.private_copies(), clause.inits())) {
    if (!is_dropped(cast<VarDecl>(cast<DeclRefExpr>(item)->getDecl()))) {
      items.push_back(cast<Expr>(item));
      copies.push_back(copy);
      sources.push_back(source);
    }
  }
  return OMPFirstprivateClause::Create(context, {}, {}, {}, items, copies, sources,
                                       clause.getPreInitStmt());
}

// The region then works on a temporary of the host's, which it maps like any other variable. That
// would not outlive a construct with `nowait`.
void give_temporaries(ASTContext& context, OMPExecutableDirective& directive,
                      llvm::function_ref<bool(const VarDecl*)> is_shared) {
  auto* region = const_cast<CapturedStmt*>(directive.getCapturedStmt(llvm::omp::OMPD_target));
  for (auto [capture, source] : llvm::zip(region->captures(), region->capture_inits())) {
    if (!capture.capturesVariable() || !is_shared(capture.getCapturedVar())) {
      continue;
    }
    if (directive.hasClausesOfKind<OMPNowaitClause>()) {
      const StringRef name = capture.getCapturedVar()->getName();
      refuse(context, capture.getLocation(),
             "'" + name + "' is not mapped, so clang would not share it among the threads " +
                 "that update it; add map(to: " + name + ") to the target construct");
    }
    source = ExpressionBuilder(context, capture.getLocation()).temporary(source);
  }
}

}  // namespace

void share_unmapped_scalars(ASTContext& context, OMPExecutableDirective& directive) {
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  if (!isOpenMPTargetExecutionDirective(kind)) {
    return;
  }
  const bool has_copies = isOpenMPParallelDirective(kind) || has_several_teams(context, directive);
  for (OMPClause* const& clause : directive.clauses()) {
    auto* implied = clause->isImplicit() ? dyn_cast<OMPFirstprivateClause>(clause) : nullptr;
    if (implied == nullptr || !has_copies) {
      continue;
    }
    llvm::SmallPtrSet<const VarDecl*, 4> shared;
    for (const Stmt* item : implied->children()) {
      const auto* variable = cast<VarDecl>(cast<DeclRefExpr>(item)->getDecl());
      if (must_be_shared(context, directive, *variable)) {
        shared.insert(variable);
      }
    }
    auto is_shared = [&](const VarDecl* variable) { return shared.contains(variable); };
    capture_by_reference(context, directive, is_shared);
    give_temporaries(context, directive, is_shared);
    const_cast<OMPClause*&>(clause) = without(context, *implied, is_shared);
  }
}

}  // namespace gantry::plugin
