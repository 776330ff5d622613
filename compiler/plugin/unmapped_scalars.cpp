// What is firstprivate to a target region, as a scalar is that no clause names, is shared by the
// region's teams and threads. Clang gives each team a copy instead, and in a combined construct
// each thread.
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
      "'" + name + "' is not mapped, so clang gives threads their own copies; use " +
          "map(to: " + name + ") if they share it, and otherwise make it firstprivate to them");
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

bool is_scalar(const VarDecl& variable) {
  return variable.getType().getNonReferenceType()->isScalarType();
}

bool is_plain_data(const ASTContext& context, const VarDecl& variable) {
  return variable.getType().getNonReferenceType().isTriviallyCopyableType(context);
}

bool must_be_shared(ASTContext& context, const OMPExecutableDirective& target,
                    const VarDecl& variable) {
  Acquires acquires = {.variable = &variable,
                       .at_barriers = isa<OMPTargetParallelDirective>(target),
                       .at_any_call = false};
  Flow flow = follow_in_region(target, acquires);
  if (!flow.is_stored || passes_between_threads(flow) || !is_plain_data(context, variable)) {
    return passes_between_threads(flow);
  }
  acquires.at_any_call = true;
  flow = follow_in_region(target, acquires);
  // Sharing harms only a temporary of every thread's. Any use of an aggregate counts as a store, so
  // for those the link would refuse too much.
  if (!passes_between_threads(flow) || !flow.is_stored_by_all || !is_scalar(variable)) {
    return passes_between_threads(flow);
  }
  if (context.getLangOpts().OpenMPIsTargetDevice) {
    mark_for_link(context, target, acquires, flow.is_lent);
  }
  return false;
}

// Whether it is firstprivate to the target region alone.
bool has_one_copy(const OMPExecutableDirective& target, const CapturedStmt::Capture& capture) {
  if (capture.capturesThis() || capture.capturesVariableArrayType()) {
    return false;
  }
  const VarDecl* variable = capture.getCapturedVar();
  const QualType type = variable->getType().getNonReferenceType();
  const bool is_privatised_inside = !isa<OMPTargetDirective>(target) &&
                                    llvm::any_of(target.clauses(), [&](const OMPClause* clause) {
                                      return !clause->isImplicit() &&
                                             isOpenMPPrivate(clause->getClauseKind()) &&
                                             lists(clause, variable);
                                    });
  return !is_privatised_inside && !type.isConstQualified() &&
         (capture.capturesVariableByCopy() ||
          is_item(target, variable, llvm::omp::OMPC_firstprivate));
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

OMPClause* without(ASTContext& context, OMPFirstprivateClause& clause, const VarDecl* dropped) {
  llvm::SmallVector<Expr*> items;
  llvm::SmallVector<Expr*> copies;
  llvm::SmallVector<Expr*> sources;
  for (auto [item, copy, source] :
       llvm::zip(clause.children(), clause.private_copies(), clause.inits())) {
    if (cast<DeclRefExpr>(item)->getDecl()->getCanonicalDecl() != dropped->getCanonicalDecl()) {
      items.push_back(cast<Expr>(item));
      copies.push_back(copy);
      sources.push_back(source);
    }
  }
  return OMPFirstprivateClause::Create(context, clause.getBeginLoc(), clause.getLParenLoc(),
                                       clause.getEndLoc(), items, copies, sources,
                                       clause.getPreInitStmt());
}

void make_no_copies(ASTContext& context, OMPExecutableDirective& target, const VarDecl* variable) {
  for (OMPClause* const& clause : target.clauses()) {
    if (isa<OMPFirstprivateClause>(clause) && lists(clause, variable)) {
      const_cast<OMPClause*&>(clause) =
          without(context, *cast<OMPFirstprivateClause>(clause), variable);
    }
  }
}

// `source` is what the host passes for the capture.
void share(ASTContext& context, OMPExecutableDirective& target, CapturedStmt& region,
           const CapturedStmt::Capture& capture, Expr*& source) {
  const VarDecl* variable = capture.getCapturedVar();
  const StringRef name = variable->getName();
  auto is_it = [&](const VarDecl* each) { return each == variable; };
  if (!is_plain_data(context, *variable)) {
    refuse(context, capture.getLocation(),
           "clang constructs a copy of '" + name + "' for each team; use map(to: " + name +
               ") if they share it, and otherwise make it firstprivate to the teams");
  } else if (!is_scalar(*variable)) {
    // The host has the runtime make a copy for the kernel, which can use that as it is.
    if (!context.getLangOpts().OpenMPIsTargetDevice) {
      return;
    }
  } else if (capture.capturesVariableByCopy() && !has_several_teams(context, target)) {
    // A lone team's threads can share the kernel's own parameter.
    capture_by_reference(context, region.getCapturedStmt(), is_it);
  } else if (variable->getType().getNonReferenceType()->isPointerType()) {
    refuse(context, capture.getLocation(),
           "clang gives each team its own copy of the pointer '" + name +
               "'; share an index instead, or make the pointer private");
  } else if (target.hasClausesOfKind<OMPNowaitClause>()) {
    refuse(context, capture.getLocation(),
           "'" + name + "' is not mapped, so clang would not share it among the threads " +
               "that update it; add map(to: " + name + ") to the target construct");
  } else {
    // A temporary of the host's is mapped like any other variable, but would not outlive `nowait`.
    capture_by_reference(context, target.getAssociatedStmt(), is_it);
    source = ExpressionBuilder(context, capture.getLocation()).temporary(source);
  }
  make_no_copies(context, target, variable);
}

}  // namespace

void share_unmapped_scalars(ASTContext& context, OMPExecutableDirective& directive) {
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  if (!isOpenMPTargetExecutionDirective(kind) ||
      (!isOpenMPParallelDirective(kind) && !has_several_teams(context, directive))) {
    return;
  }
  auto* region = const_cast<CapturedStmt*>(directive.getCapturedStmt(llvm::omp::OMPD_target));
  for (auto [capture, source] : llvm::zip(region->captures(), region->capture_inits())) {
    if (has_one_copy(directive, capture) &&
        must_be_shared(context, directive, *capture.getCapturedVar())) {
      share(context, directive, *region, capture, source);
    }
  }
}

}  // namespace gantry::plugin
