// Clang takes a local reference to a global variable for a constant, and binds it to the global
// itself. In a region that maps or privatises the global, the name means another object. A
// range-based `for` has such a reference.
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// Null unless clang would bind the reference to a global that may change.
const VarDecl* variable_global_of(VarDecl& reference) {
  if (!reference.hasLocalStorage() || !reference.getType()->isReferenceType() ||
      !reference.hasInit() || reference.isConstexpr() || isa<OMPCapturedExprDecl>(reference)) {
    return nullptr;
  }
  const APValue* object = reference.evaluateValue();
  if (object == nullptr || !object->isLValue()) {
    return nullptr;
  }
  const auto* global =
      dyn_cast_or_null<VarDecl>(object->getLValueBase().dyn_cast<const ValueDecl*>());
  const bool is_variable = global != nullptr && global->hasGlobalStorage() &&
                           !global->getType().isConstant(global->getASTContext());
  return is_variable ? global->getCanonicalDecl() : nullptr;
}

// Whether a list item is the variable, or a part of it.
bool is_item_of(const Stmt* item, const VarDecl* variable) {
  while (item != nullptr && !item->children().empty()) {
    item = *item->child_begin();
  }
  const auto* name = dyn_cast_or_null<DeclRefExpr>(item);
  return name != nullptr && name->getDecl()->getCanonicalDecl() == variable;
}

bool has_own_copy(const OMPExecutableDirective& directive, const VarDecl* global) {
  auto names_it = [&](const Stmt* item) { return is_item_of(item, global); };
  // A region maps what it uses, with a clause that clang adds if the program has none.
  const bool is_mapped_apart = !OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(global) &&
                               isOpenMPTargetExecutionDirective(directive.getDirectiveKind());
  auto copies_it = [&](const OMPClause* clause) {
    return (isOpenMPPrivate(clause->getClauseKind()) ||
            (is_mapped_apart && isa<OMPMapClause>(clause))) &&
           llvm::any_of(clause->children(), names_it);
  };
  const auto* loop = dyn_cast<OMPLoopDirective>(&directive);
  return llvm::any_of(directive.clauses(), copies_it) ||
         (loop != nullptr && llvm::any_of(loop->counters(), names_it));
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

void bind_at_run_time(VarDecl& reference, llvm::ArrayRef<OMPExecutableDirective*> enclosing,
                      FunctionDecl* orphan_of) {
  const VarDecl* global = variable_global_of(reference);
  if (global == nullptr) {
    return;
  }
  ASTContext& context = reference.getASTContext();
  Stmt* scope = Decl::castFromDeclContext(reference.getDeclContext())->getBody();
  llvm::SmallVector<Stmt**> uses;
  if (scope == nullptr || !find_uses(scope, reference, false, uses)) {
    if (llvm::any_of(enclosing, [&](const auto* each) { return has_own_copy(*each, global); })) {
      refuse_on_device(context, orphan_of, reference.getLocation(),
                       "in an inner construct or a lambda, clang binds the reference '" +
                           reference.getName() + "' to the original '" + global->getName() +
                           "', and not to this region's copy; use a pointer");
    }
    return;
  }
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
