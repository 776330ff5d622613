// For a reduction over `rows[k][0:n]`, where each row is a pointer, clang makes up a table of rows
// that has only row 0, or none. The region then stores through whatever lies beside that.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

bool is_first_row_of_pointer(const ASTContext& context, const Expr& row) {
  const auto* element = dyn_cast<ArraySubscriptExpr>(&row);
  Expr::EvalResult index;
  return element != nullptr &&
         element->getBase()->IgnoreParenImpCasts()->getType()->isPointerType() &&
         element->getIdx()->EvaluateAsInt(index, context) && index.Val.getInt() == 0;
}

// Null unless the expression is an element or a section.
const Expr* base_of(const Expr* part) {
  return isa<ArraySubscriptExpr, ArraySectionExpr>(part)
             ? cast<Expr>(*part->child_begin())->IgnoreParenImpCasts()
             : nullptr;
}

}  // namespace

void refuse_reduced_rows(ASTContext& context, OMPExecutableDirective& directive,
                         FunctionDecl* orphan_of) {
  for (const auto* clause : directive.getClausesOfKind<OMPReductionClause>()) {
    for (const Stmt* item : clause->children()) {
      for (const Expr* row = base_of(cast<Expr>(item)); row != nullptr && base_of(row) != nullptr;
           row = base_of(row)) {
        if (ArraySectionExpr::getBaseOriginalType(row)->isPointerType() &&
            !is_first_row_of_pointer(context, *row)) {
          refuse_on_device(
              context, orphan_of, row->getExprLoc(),
              "clang miscompiles a reduction over a row that is a pointer in an array; "
              "give the row a pointer variable of its own, and reduce over that");
        }
      }
    }
  }
}

}  // namespace gantry::plugin
