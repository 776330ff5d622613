// Where a collapsed loop's bounds depend on an outer counter, clang runs a rectangle that holds the
// nest, and skips what lies outside. It takes lastprivate values from that rectangle's last corner.
#include "compiler/plugin/captures.h"
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// A counter that its loop declares has a private copy already, which is not to be declared again.
Stmt* as_assignment(ASTContext& context, Stmt* start) {
  auto* declaration = dyn_cast<DeclStmt>(start);
  if (declaration == nullptr) {
    return start;
  }
  auto* counter = cast<VarDecl>(declaration->getSingleDecl());
  return BinaryOperator::Create(context, ExpressionBuilder(context, {}).name(counter),
                                counter->getInit(), BO_Assign, counter->getType(), VK_PRValue,
                                OK_Ordinary, {}, {});
}

// The nest with no body, which leaves each counter as the serial loops do. Null unless every loop
// is a plain `for` over a scalar.
Expr* count_through(ASTContext& context, OMPLoopDirective& nest) {
  llvm::SmallVector<ForStmt*> loops;
  OMPLoopDirective::doForAllLoops(nest.getRawStmt(), true, nest.getLoopsNumber(),
                                  [&](unsigned, Stmt* loop) {
                                    loops.push_back(dyn_cast<ForStmt>(loop));
                                    return false;
                                  });
  if (llvm::is_contained(loops, nullptr) || !llvm::all_of(nest.counters(), [](const Expr* each) {
        return each->getType()->isScalarType();
      })) {
    return nullptr;
  }
  Stmt* body = new (context) NullStmt(SourceLocation());
  for (ForStmt* loop : llvm::reverse(loops)) {
    body = new (context) ForStmt(context, as_assignment(context, loop->getInit()), loop->getCond(),
                                 nullptr, loop->getInc(), body, {}, {}, {});
  }
  return new (context)
      StmtExpr(CompoundStmt::Create(context, body, {}, {}, {}), context.VoidTy, {}, {}, 0);
}

}  // namespace

void end_nonrectangular_loops(ASTContext& context, OMPExecutableDirective& directive,
                              FunctionDecl* orphan_of) {
  auto* nest = dyn_cast<OMPLoopDirective>(&directive);
  if (nest == nullptr || !nest->hasClausesOfKind<OMPLastprivateClause>() ||
      llvm::all_of(nest->finals_conditions(), [](const Expr* each) { return each == nullptr; })) {
    return;
  }
  Expr* serial =
      isOpenMPSimdDirective(nest->getDirectiveKind()) ? nullptr : count_through(context, *nest);
  size_t items_left = 0;
  for (const auto* clause : nest->getClausesOfKind<OMPLastprivateClause>()) {
    items_left += clause->varlist_size();
  }
  for (auto [counter, last_value] : llvm::zip(nest->counters(), nest->finals())) {
    if (serial != nullptr && is_item(*nest, cast<VarDecl>(cast<DeclRefExpr>(counter)->getDecl()),
                                     llvm::omp::OMPC_lastprivate)) {
      const_cast<Expr*&>(last_value) = serial;
      --items_left;
    }
  }
  if (items_left != 0) {
    refuse_on_device(
        context, orphan_of, nest->getBeginLoc(),
        "clang miscompiles this lastprivate, since a collapsed loop's bounds depend on "
        "an outer counter; collapse only the loops outside that one");
  }
}

}  // namespace gantry::plugin
