// Clang takes a local reference to a global variable for a constant, and binds it to the global
// itself. In a region that maps or privatises the global, the name means another object. A
// range-based `for` has such a reference.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"

namespace gantry::plugin {
namespace {

using namespace clang;

bool is_bound_to_variable_global(VarDecl& reference) {
  if (!reference.hasLocalStorage() || !reference.getType()->isReferenceType() ||
      !reference.hasInit() || reference.isConstexpr() || isa<OMPCapturedExprDecl>(reference)) {
    return false;
  }
  const APValue* object = reference.evaluateValue();
  if (object == nullptr || !object->isLValue()) {
    return false;
  }
  const auto* global =
      dyn_cast_or_null<VarDecl>(object->getLValueBase().dyn_cast<const ValueDecl*>());
  return global != nullptr && global->hasGlobalStorage() &&
         !global->getType().isConstant(global->getASTContext());
}

// False if an inner region or a lambda uses the reference, which it has then not captured.
bool find_uses(Stmt*& code, const VarDecl& reference, bool is_inner,
               llvm::SmallVector<Stmt**>& uses) {
  if (code == nullptr) {
    return true;
  }
  if (auto* name = dyn_cast<DeclRefExpr>(code); name != nullptr && name->getDecl() == &reference) {
    uses.push_back(&code);
    return !is_inner;
  }
  if (auto* directive = dyn_cast<OMPExecutableDirective>(code)) {
    for (OMPClause* clause : directive->clauses()) {
      if (!llvm::all_of(clause->children(),
                        [&](Stmt*& part) { return find_uses(part, reference, true, uses); })) {
        return false;
      }
    }
  }
  if (auto* captured = dyn_cast<CapturedStmt>(code)) {
    Stmt* body = captured->getCapturedStmt();
    return find_uses(body, reference, true, uses);
  }
  return llvm::all_of(code->children(), [&](Stmt*& child) {
    return find_uses(child, reference, is_inner || isa<LambdaExpr>(code), uses);
  });
}

}  // namespace

void bind_at_run_time(VarDecl& reference) {
  if (!is_bound_to_variable_global(reference)) {
    return;
  }
  Stmt* scope = Decl::castFromDeclContext(reference.getDeclContext())->getBody();
  llvm::SmallVector<Stmt**> uses;
  if (scope == nullptr || !find_uses(scope, reference, false, uses)) {
    return;
  }
  ASTContext& context = reference.getASTContext();
  const ExpressionBuilder make(context, reference.getLocation());
  for (Stmt** use : uses) {
    *use = make.name(&reference);
  }
  Expr* object = reference.getInit();
  Expr* no_constant = make.convert(
      make.unary(UO_Deref, make.array({make.number(0)}), context.getVolatileType(context.LongTy)),
      CK_LValueToRValue, context.LongTy);
  reference.setInit(BinaryOperator::Create(context, no_constant, object, BO_Comma,
                                           object->getType(), object->getValueKind(), OK_Ordinary,
                                           {}, {}));
}

}  // namespace gantry::plugin
