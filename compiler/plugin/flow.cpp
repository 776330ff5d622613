#include "compiler/plugin/flow.h"

#include <llvm/Support/SaveAndRestore.h>

#include "compiler/plugin/captures.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// What an expression does with an operand. To view is to keep a reference that only reads.
enum class Access { kRead, kAssign, kUpdate, kView, kLend };

// Generic code takes by `T&&` much that it only reads.
bool forwards(const Expr& user) {
  const auto* call = dyn_cast<CallExpr>(&user);
  const auto* making = dyn_cast<CXXConstructExpr>(&user);
  const FunctionDecl* callee = call != nullptr     ? call->getDirectCallee()
                               : making != nullptr ? making->getConstructor()
                                                   : nullptr;
  return callee != nullptr && llvm::any_of(callee->parameters(), [](const ParmVarDecl* parameter) {
           const auto* reference = parameter->getType()->getAs<LValueReferenceType>();
           return reference != nullptr && !reference->isSpelledAsLValue();
         });
}

Access access_to(const Stmt* operand, const Expr& user, Access of_user, bool is_generic) {
  // A generic lambda's body lacks the conversions that would show a mere read.
  const Access otherwise = is_generic ? Access::kRead : Access::kLend;
  if (const auto* conversion = dyn_cast<CastExpr>(&user)) {
    const bool only_reads = conversion->getCastKind() == CK_LValueToRValue ||
                            conversion->getCastKind() == CK_ToVoid ||
                            conversion->getType().isConstQualified();
    return !only_reads ? otherwise : of_user == Access::kView ? of_user : Access::kRead;
  }
  const auto* binary = dyn_cast<BinaryOperator>(&user);
  if (binary != nullptr && binary->isAssignmentOp() && operand == binary->getLHS()) {
    return binary->isCompoundAssignmentOp() ? Access::kUpdate : Access::kAssign;
  }
  if (binary != nullptr) {
    return binary->isCommaOp() && operand == binary->getRHS() ? of_user : Access::kRead;
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(&user)) {
    return unary->isIncrementDecrementOp()                               ? Access::kUpdate
           : unary->getOpcode() != UO_AddrOf && of_user == Access::kRead ? Access::kRead
                                                                         : Access::kLend;
  }
  if (forwards(user)) {
    return Access::kRead;
  }
  // What a lambda stores shows in its body.
  if (isa<LambdaExpr>(user)) {
    return Access::kView;
  }
  return isa<ParenExpr, AbstractConditionalOperator>(user) ? of_user : otherwise;
}

bool may_skip_operands(const Expr& user) {
  const auto* binary = dyn_cast<BinaryOperator>(&user);
  return binary != nullptr
             ? binary->isLogicalOp()
             : isa<AbstractConditionalOperator, GenericSelectionExpr, ChooseExpr>(user);
}

class Follower {
 public:
  Follower(const VarDecl& variable, BoundaryFinder boundary_of)
      : variable_(variable), boundary_of_(boundary_of) {}

  Flow follow(const Stmt& code) {
    Paths known = 0;
    do {
      known = gotos_;
      paths_ = kUnset;
      cross_if(code, Boundary::kAtStart);
      visit(&code);
    } while (known != gotos_);
    return flow_;
  }

 private:
  // The kinds of path that lead to a point. One is set once it has stored the variable, and beyond
  // if it has crossed a boundary since its last store.
  using Paths = unsigned;
  static constexpr Paths kUnset = 1, kSet = 2, kUnsetBeyond = 4, kSetBeyond = 8;
  static constexpr Paths kBeyond = kUnsetBeyond | kSetBeyond;

  void apply(Access access, bool is_sure = false) {
    if (is_hidden_) {
      return;
    }
    flow_.is_unset_beyond |= (paths_ & kUnsetBeyond) != 0;
    flow_.is_read_beyond |= access != Access::kAssign && (paths_ & kBeyond) != 0;
    flow_.is_lent |= access == Access::kLend;
    has_alias_ |= access == Access::kLend || access == Access::kView;
    if (access != Access::kRead && access != Access::kView && paths_ != 0) {
      flow_.is_stored = true;
      flow_.is_stored_by_all |= !is_exclusive_;
      paths_ = is_sure && access != Access::kLend ? kSet : paths_ | kSet;
    }
  }

  void cross_if(const Stmt& statement, Boundary where) {
    if (boundary_of_(statement, is_nested_) == where) {
      paths_ = (paths_ | paths_ << 2U) & kBeyond;
      if (has_alias_) {
        apply(Access::kRead);
      }
    }
  }

  void visit(const Stmt* statement) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      visit_expression(expression, Access::kRead);
    } else if (const auto* directive = dyn_cast<OMPExecutableDirective>(statement)) {
      visit_directive(*directive);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      visit_declarations(*declarations);
    } else if (const auto* choice = dyn_cast<IfStmt>(statement)) {
      visit_each({choice->getInit(), choice->getConditionVariableDeclStmt(), choice->getCond()});
      const Paths before = paths_;
      visit(choice->getThen());
      const Paths after_then = std::exchange(paths_, before);
      visit(choice->getElse());
      paths_ |= after_then;
    } else if (const auto* loop = dyn_cast<ForStmt>(statement)) {
      visit(loop->getInit());
      repeat(
          {loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getBody(), loop->getInc()});
    } else if (isa<WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt, CXXTryStmt>(statement)) {
      repeat(llvm::to_vector(statement->children()));
    } else {
      visit_plain(*statement);
    }
  }

  void visit_each(ArrayRef<const Stmt*> statements) {
    for (const Stmt* statement : statements) {
      visit(statement);
    }
  }

  void visit_plain(const Stmt& statement) {
    paths_ |= isa<LabelStmt>(statement) ? gotos_ : isa<SwitchCase>(statement) ? jumps_ : 0;
    visit_each(llvm::to_vector(statement.children()));
    if (isa<GotoStmt, IndirectGotoStmt>(statement)) {
      gotos_ |= std::exchange(paths_, 0);
    } else if (isa<BreakStmt, ContinueStmt>(statement)) {
      jumps_ |= std::exchange(paths_, 0);
    } else if (isa<ReturnStmt>(statement)) {
      paths_ = 0;
    }
  }

  // Any part may be the last, and may be jumped to from any other.
  void repeat(ArrayRef<const Stmt*> parts) {
    const Paths outer = std::exchange(jumps_, paths_);
    Paths known = 0;
    do {
      known = jumps_;
      for (const Stmt* part : parts) {
        visit(part);
        paths_ = jumps_ |= paths_;
      }
    } while (known != jumps_);
    // A `continue` in a `switch` belongs to the loop round it.
    jumps_ = outer | paths_;
  }

  void visit_declarations(const DeclStmt& declarations) {
    for (const Decl* declaration : declarations.decls()) {
      const auto* local = dyn_cast<VarDecl>(declaration);
      if (local == nullptr) {
        continue;
      }
      const QualType type = local->getType();
      visit_expression(local->getInit(), !type->isReferenceType() ? Access::kRead
                                         : type.getNonReferenceType().isConstQualified()
                                             ? Access::kView
                                             : Access::kLend);
      if (local == &variable_) {
        apply(Access::kAssign, /*is_sure=*/true);
      }
    }
  }

  // A long chain of operators is too deep for recursion. The steps are found last to first.
  void visit_expression(const Expr* root, Access of_root) {
    struct Step {
      const Stmt* part;
      Access access;
      bool is_sure;
      const Expr* user;
    };
    llvm::SmallVector<Step> steps;
    for (llvm::SmallVector<Step> pending = {{root, of_root, true, nullptr}}; !pending.empty();) {
      const Step step = steps.emplace_back(pending.pop_back_val());
      const auto* user = dyn_cast_or_null<Expr>(step.part);
      if (user == nullptr) {
        continue;
      }
      const size_t first = pending.size();
      for (const Stmt* operand : user->children()) {
        pending.push_back({operand, access_to(operand, *user, step.access, is_generic_),
                           step.is_sure && !may_skip_operands(*user), user});
      }
      if (isa<BinaryOperator>(user) && cast<BinaryOperator>(user)->isAssignmentOp()) {
        std::swap(pending[first], pending.back());
      }
    }
    for (const auto& [part, access, is_sure, user] : llvm::reverse(steps)) {
      if (const auto* name = dyn_cast_or_null<DeclRefExpr>(part)) {
        if (name->getDecl() == &variable_ && name->isNonOdrUse() == NOUR_None) {
          apply(access, is_sure);
        }
      } else if (isa_and_nonnull<Expr>(part)) {
        cross_if(*part, Boundary::kAtEnd);
      } else {
        const auto* lambda = dyn_cast_or_null<LambdaExpr>(user);
        const llvm::SaveAndRestore generic(
            is_generic_, is_generic_ || (lambda != nullptr && lambda->isGenericLambda()));
        visit_perhaps(part);
      }
    }
  }

  void visit_perhaps(const Stmt* statement) {
    const Paths before = paths_;
    visit(statement);
    paths_ |= before;
  }

  bool privatises(const OMPExecutableDirective& directive) const {
    const auto* loop = dyn_cast<OMPLoopDirective>(&directive);
    return is_item(directive, &variable_, isOpenMPPrivate) ||
           (loop != nullptr && llvm::any_of(loop->counters(), [&](const Expr* counter) {
              const auto* name = dyn_cast_or_null<DeclRefExpr>(counter);
              return name != nullptr && name->getDecl() == &variable_;
            }));
  }

  // One thread may have no part in a construct's region.
  void visit_directive(const OMPExecutableDirective& directive) {
    using namespace llvm::omp;
    const OpenMPDirectiveKind kind = directive.getDirectiveKind();
    cross_if(directive, Boundary::kAtStart);
    for (const OMPClause* clause : directive.clauses()) {
      if (const auto* early = OMPClauseWithPreInit::get(clause)) {
        visit(early->getPreInitStmt());
      }
      if (!isa<OMPPrivateClause, OMPSharedClause, OMPLastprivateClause>(clause)) {
        visit_each(llvm::to_vector(clause->children()));
      }
    }
    const bool is_private = privatises(directive);
    if (directive.hasAssociatedStmt()) {
      const llvm::SaveAndRestore hidden(is_hidden_, is_hidden_ || is_private);
      const llvm::SaveAndRestore nested(is_nested_, is_nested_ || isOpenMPParallelDirective(kind));
      const llvm::SaveAndRestore exclusive(
          is_exclusive_,
          is_exclusive_ || kind == OMPD_critical ||
              (!is_nested_ &&
               llvm::is_contained({OMPD_single, OMPD_masked, OMPD_master, OMPD_sections}, kind)));
      visit_perhaps(directive.getRawStmt());
    }
    if (is_item(directive, &variable_, [](OpenMPClauseKind each) {
          return llvm::is_contained({OMPC_reduction, OMPC_lastprivate, OMPC_linear}, each);
        })) {
      apply(Access::kAssign);
    }
    cross_if(directive, Boundary::kAtEnd);
  }

  const VarDecl& variable_;
  BoundaryFinder boundary_of_;
  Flow flow_;
  Paths paths_ = 0;
  Paths jumps_ = 0;  // within the innermost loop or switch
  Paths gotos_ = 0;
  bool has_alias_ = false;
  bool is_hidden_ = false;  // the name stands for a construct's private copy
  bool is_nested_ = false;
  bool is_exclusive_ = false;
  bool is_generic_ = false;
};

}  // namespace

Flow follow(const VarDecl& variable, const Stmt& code, BoundaryFinder boundary_of) {
  return Follower(variable, boundary_of).follow(code);
}

}  // namespace gantry::plugin
