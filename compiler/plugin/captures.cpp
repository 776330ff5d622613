// Clang gives some regions a copy of a variable that they should share, so what they store is lost.
//
// By OpenMP 5.0 a combined target construct maps its lastprivate and linear items both ways, but
// clang maps only a reduction's. And it lets `default(firstprivate)` or `default(private)` decide
// how the constructs round that one capture a scalar.
#include "compiler/plugin/captures.h"

#include <llvm/ADT/TypeSwitch.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/flow.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// Clang has no call that adds a clause, and these members are protected.
struct DirectiveFields : OMPExecutableDirective {
  static constexpr auto kParts = &DirectiveFields::Data;

  static void add_clause(ASTContext& context, OMPExecutableDirective& directive, OMPClause* added) {
    llvm::SmallVector<OMPClause*> clauses(directive.clauses());
    clauses.push_back(added);
    const ArrayRef<Stmt*> helpers = helpers_of(directive);
    auto* donor = createDirective<OMPTargetDirective>(
        context, clauses, directive.getAssociatedStmt(), helpers.size());
    llvm::copy(helpers, helpers_of(*donor).begin());
    directive.*kParts = donor->*kParts;
  }
};

bool has_mapped_section(const OMPExecutableDirective& directive, const VarDecl* pointer) {
  return llvm::any_of(directive.getClausesOfKind<OMPMapClause>(), [&](const OMPMapClause* clause) {
    return llvm::is_contained(clause->all_decls(), pointer->getCanonicalDecl());
  });
}

bool is_read_after(const OMPExecutableDirective& directive, const VarDecl& variable,
                   const FunctionDecl* function) {
  if (function == nullptr || !variable.hasLocalStorage() || variable.getType()->isReferenceType() ||
      !function->Encloses(variable.getDeclContext())) {
    return true;
  }
  return follow(variable, *function->getBody(),
                [&](const Stmt& statement, bool) {
                  return &statement == &directive ? Boundary::kAtEnd : Boundary::kNone;
                })
      .is_read_beyond;
}

OMPClause* map_both_ways(ASTContext& context, VarDecl* variable, SourceLocation where) {
  Expr* item = ExpressionBuilder(context, where).name(variable);
  ValueDecl* declaration = variable->getCanonicalDecl();
  const OMPClauseMappableExprCommon::MappableExprComponentList path = {
      OMPClauseMappableExprCommon::MappableComponent(item, declaration, false)};
  Expr* no_mapper = nullptr;
  return OMPMapClause::Create(context, {where, where, where}, item, declaration, path, no_mapper,
                              nullptr, {}, {}, {}, {}, OMPC_MAP_tofrom, true, where);
}

}  // namespace

bool lists(const OMPClause* clause, const ValueDecl* variable) {
  return llvm::any_of(clause->children(), [&](const Stmt* item) {
    const auto* name = dyn_cast_or_null<DeclRefExpr>(item);
    return name != nullptr && name->getDecl()->getCanonicalDecl() == variable->getCanonicalDecl();
  });
}

bool is_item(const OMPExecutableDirective& directive, const VarDecl* variable,
             llvm::function_ref<bool(OpenMPClauseKind)> is_wanted) {
  return llvm::any_of(directive.clauses(), [&](const OMPClause* clause) {
    return is_wanted(clause->getClauseKind()) && lists(clause, variable);
  });
}

bool is_item(const OMPExecutableDirective& directive, const VarDecl* variable,
             OpenMPClauseKind kind) {
  return is_item(directive, variable, [&](OpenMPClauseKind each) { return each == kind; });
}

llvm::MutableArrayRef<Stmt*> helpers_of(OMPExecutableDirective& directive) {
  return (directive.*DirectiveFields::kParts)->getChildren();
}

llvm::SmallVector<VarDecl*> private_copies(OMPClause& clause) {
  llvm::SmallVector<VarDecl*> copies;
  auto add = [&](auto names) {
    for (Expr* name : names) {
      if (name != nullptr) {
        copies.push_back(cast<VarDecl>(cast<DeclRefExpr>(name)->getDecl()));
      }
    }
  };
  llvm::TypeSwitch<OMPClause*>(&clause)
      .Case<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause>(
          [&](auto* each) { add(each->private_copies()); })
      .Case<OMPLinearClause, OMPReductionClause, OMPTaskReductionClause, OMPInReductionClause>(
          [&](auto* each) { add(each->privates()); });
  return copies;
}

const OMPExecutableDirective* teams_of(const OMPExecutableDirective& target) {
  const auto* teams =
      isOpenMPTeamsDirective(target.getDirectiveKind())
          ? &target
          : dyn_cast<OMPExecutableDirective>(target.getRawStmt()->IgnoreContainers());
  return teams != nullptr && isOpenMPTeamsDirective(teams->getDirectiveKind()) ? teams : nullptr;
}

void capture_by_reference(ASTContext& context, Stmt* outermost,
                          llvm::function_ref<bool(const VarDecl*)> is_shared) {
  for (auto* region = dyn_cast<CapturedStmt>(outermost); region != nullptr;
       region = dyn_cast<CapturedStmt>(region->getCapturedStmt())) {
    for (auto [capture, field] :
         llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields())) {
      VarDecl* variable = capture.capturesVariableByCopy() ? capture.getCapturedVar() : nullptr;
      if (variable != nullptr && is_shared(variable)) {
        capture = {capture.getLocation(), CapturedStmt::VCK_ByRef, variable};
        field->setType(context.getLValueReferenceType(variable->getType().getNonReferenceType()));
      }
    }
  }
}

void copy_back_last_values(ASTContext& context, OMPExecutableDirective& directive,
                           const FunctionDecl* function) {
  using namespace llvm::omp;
  if (!isOpenMPTargetExecutionDirective(directive.getDirectiveKind()) ||
      context.getLangOpts().OpenMP < 50) {
    return;
  }
  llvm::SmallPtrSet<const VarDecl*, 4> mapped;
  for (const auto& capture : directive.getCapturedStmt(OMPD_target)->captures()) {
    if (capture.capturesThis() || capture.capturesVariableArrayType()) {
      continue;
    }
    const VarDecl* variable = capture.getCapturedVar();
    const bool is_linear = is_item(directive, variable, OMPC_linear);
    if (!is_linear && !is_item(directive, variable, OMPC_lastprivate)) {
      continue;
    }
    // OpenMP does not map the base of a mapped section. Another pointer that the loop starts from
    // would be the host's if it were mapped, where programs count on clang's translating it.
    const bool is_pointer = variable->getType().getNonReferenceType()->isPointerType();
    if (is_pointer && has_mapped_section(directive, variable)) {
      continue;
    }
    if (!is_pointer || (!is_linear && !is_item(directive, variable, OMPC_firstprivate))) {
      mapped.insert(variable);
    } else if (!context.getLangOpts().OpenMPIsTargetDevice && !isa<OMPCapturedExprDecl>(variable) &&
               is_read_after(directive, *variable, function)) {
      refuse(context, directive.getBeginLoc(),
             "the pointer '" + variable->getName() + "' is translated for the device, so its " +
                 "last value cannot come back; give the loop a local copy of it");
    }
  }
  auto comes_back = [&](const VarDecl* variable) { return mapped.contains(variable); };
  // What is captured by reference is mapped both ways, unless it is firstprivate.
  capture_by_reference(context, directive.getAssociatedStmt(), comes_back);
  for (const auto& capture : directive.getCapturedStmt(OMPD_target)->captures()) {
    VarDecl* variable = capture.capturesVariable() ? capture.getCapturedVar() : nullptr;
    if (variable != nullptr && comes_back(variable) &&
        is_item(directive, variable, OMPC_firstprivate) &&
        !is_item(directive, variable, OMPC_map)) {
      DirectiveFields::add_clause(context, directive,
                                  map_both_ways(context, variable, directive.getBeginLoc()));
    }
  }
}

void share_despite_inner_default(ASTContext& context, const OMPExecutableDirective& directive,
                                 llvm::ArrayRef<OMPExecutableDirective*> enclosing) {
  const auto* clause = directive.getSingleClause<OMPDefaultClause>();
  if (clause == nullptr || (clause->getDefaultKind() != llvm::omp::OMP_DEFAULT_firstprivate &&
                            clause->getDefaultKind() != llvm::omp::OMP_DEFAULT_private)) {
    return;
  }
  for (OMPExecutableDirective* outer : enclosing) {
    capture_by_reference(context, outer->getAssociatedStmt(), [&](const VarDecl* variable) {
      return !isa<OMPCapturedExprDecl>(variable) && !is_item(*outer, variable, isOpenMPPrivate) &&
             (!isOpenMPTargetExecutionDirective(outer->getDirectiveKind()) ||
              is_item(*outer, variable, llvm::omp::OMPC_map));
    });
  }
}

}  // namespace gantry::plugin
