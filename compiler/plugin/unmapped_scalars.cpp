// A scalar that no clause names is firstprivate to a target region, and shared by the region's
// teams and threads. Clang gives each team a copy instead, and in a combined construct each thread.
//
// Many programs count on that, for a temporary that they have forgotten to make private. So only a
// scalar that the program updates as it would a shared one gets a single copy for the whole kernel.
#include "compiler/plugin/captures.h"
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// Whom the constructs round a store keep away from it, weakest first.
enum class Guard { kNone, kTeam, kDevice, kAtomic };

Guard guard_of(OpenMPDirectiveKind kind) {
  using namespace llvm::omp;
  if (kind == OMPD_critical) {
    return Guard::kDevice;
  }
  return llvm::is_contained({OMPD_master, OMPD_masked, OMPD_single, OMPD_sections, OMPD_ordered},
                            kind)
             ? Guard::kTeam
             : Guard::kNone;
}

// The stores to one variable in a region. Any use counts as one, but a load or a const reference.
struct Stores {
  Stores(const VarDecl* of, const OMPExecutableDirective& region) : variable(of) {
    for (pending = {{region.getRawStmt(), Guard::kNone}}; !pending.empty();) {
      const auto [statement, guard] = pending.pop_back_val();
      if (statement != nullptr) {
        visit(*statement, guard);
      }
    }
  }

  bool is_variable(const Stmt* statement) const {
    const auto* name = dyn_cast<DeclRefExpr>(statement);
    return name != nullptr && name->getDecl() == variable;
  }

  void visit(const Stmt& statement, Guard guard) {
    const auto* load = dyn_cast<ImplicitCastExpr>(&statement);
    if (load != nullptr &&
        (load->getCastKind() == CK_LValueToRValue || load->getType().isConstQualified()) &&
        is_variable(load->getSubExpr()->IgnoreParens())) {
      return;
    }
    if (is_variable(&statement)) {
      guards.push_back(guard);
    } else if (const auto* directive = dyn_cast<OMPExecutableDirective>(&statement)) {
      visit_directive(*directive, guard);
    } else {
      for (const Stmt* child : statement.children()) {
        pending.emplace_back(child, guard);
      }
    }
  }

  void visit_directive(const OMPExecutableDirective& directive, Guard guard) {
    const OpenMPDirectiveKind kind = directive.getDirectiveKind();
    for (const OMPClause* clause : directive.clauses()) {
      if (isa<OMPReductionClause, OMPLastprivateClause, OMPLinearClause>(clause) &&
          lists(clause, variable)) {
        const bool is_once = isOpenMPWorksharingDirective(kind) && !isOpenMPParallelDirective(kind);
        guards.push_back(is_once ? std::max(guard, Guard::kTeam) : guard);
      }
    }
    const auto* atomic = dyn_cast<OMPAtomicDirective>(&directive);
    if (atomic != nullptr && !atomic->hasClausesOfKind<OMPReadClause>() &&
        is_variable(atomic->getX()->IgnoreParenImpCasts())) {
      guards.push_back(Guard::kAtomic);
    } else if (directive.hasAssociatedStmt() && !is_item(directive, variable, isOpenMPPrivate)) {
      pending.emplace_back(directive.getRawStmt(), std::max(guard, guard_of(kind)));
    }
  }

  const VarDecl* variable;
  llvm::SmallVector<std::pair<const Stmt*, Guard>> pending;
  llvm::SmallVector<Guard> guards;
};

bool has_several_teams(const ASTContext& context, OMPExecutableDirective& target) {
  const auto* teams =
      isOpenMPTeamsDirective(target.getDirectiveKind())
          ? &target
          : dyn_cast<OMPExecutableDirective>(target.getRawStmt()->IgnoreContainers());
  if (teams == nullptr || !isOpenMPTeamsDirective(teams->getDirectiveKind())) {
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
  const bool across_teams = has_several_teams(context, directive);
  for (OMPClause* const& clause : directive.clauses()) {
    auto* implied = clause->isImplicit() ? dyn_cast<OMPFirstprivateClause>(clause) : nullptr;
    if (implied == nullptr || (!across_teams && !isOpenMPParallelDirective(kind))) {
      continue;
    }
    auto is_shared = [&](const VarDecl* variable) {
      const QualType type = variable->getType().getNonReferenceType();
      if (!lists(implied, variable) || type->isPointerType() || type.isConstQualified()) {
        return false;
      }
      const llvm::SmallVector<Guard> guards = Stores(variable, directive).guards;
      return llvm::is_contained(guards, Guard::kAtomic) ||
             (!guards.empty() &&
              *llvm::min_element(guards) >= (across_teams ? Guard::kDevice : Guard::kTeam));
    };
    capture_by_reference(context, directive, is_shared);
    give_temporaries(context, directive, is_shared);
    const_cast<OMPClause*&>(clause) = without(context, *implied, is_shared);
  }
}

}  // namespace gantry::plugin
