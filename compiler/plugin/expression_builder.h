// Makes expressions for clang's code generator. Sema cannot, once it has left the function.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace gantry::plugin {

// Its arithmetic is in `long`.
class ExpressionBuilder {
 public:
  using Expr = clang::Expr;

  ExpressionBuilder(clang::ASTContext& context, clang::SourceLocation where)
      : context_(context), where_(where) {}

  Expr* number(int64_t value) const;
  Expr* size_of(clang::QualType type) const;
  Expr* binary(Expr* left, clang::BinaryOperatorKind operation, Expr* right) const;
  Expr* if_equal(Expr* left, Expr* right, Expr* then, Expr* otherwise) const;
  Expr* convert(Expr* value, clang::CastKind kind, clang::QualType type) const;
  // It loads an lvalue.
  Expr* value_of(Expr* scalar) const;
  Expr* unary(clang::UnaryOperatorKind operation, Expr* operand, clang::QualType type) const;
  Expr* name(clang::ValueDecl* declaration) const;
  // The initialiser of an array.
  Expr* list(llvm::ArrayRef<Expr*> values) const;
  // An lvalue on the stack, which starts with the value of that scalar.
  Expr* temporary(Expr* original) const;
  // A pointer to the first of `values`, in an array on the stack.
  Expr* array(llvm::ArrayRef<Expr*> values) const;

  // Stands for `integer` any number of times, in the argument of the next `with_values`.
  Expr* once(Expr* integer);
  // Clang prints it as `shown`, which is not evaluated.
  Expr* with_values(Expr* result, Expr* shown = nullptr);

 private:
  clang::ASTContext& context_;
  clang::SourceLocation where_;
  llvm::SmallVector<Expr*> values_;
};

}  // namespace gantry::plugin
