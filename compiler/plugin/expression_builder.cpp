#include "compiler/plugin/expression_builder.h"

namespace gantry::plugin {

using namespace clang;

Expr* ExpressionBuilder::number(int64_t value) const {
  return IntegerLiteral::Create(context_, llvm::APInt(64, value, /*isSigned=*/true),
                                context_.LongTy, where_);
}

Expr* ExpressionBuilder::size_of(QualType type) const {
  Expr* size = new (context_) UnaryExprOrTypeTraitExpr(
      UETT_SizeOf, context_.getTrivialTypeSourceInfo(type), context_.getSizeType(), where_, where_);
  return convert(size, CK_IntegralCast, context_.LongTy);
}

Expr* ExpressionBuilder::binary(Expr* left, BinaryOperatorKind operation, Expr* right) const {
  const QualType type = operation == BO_EQ ? context_.BoolTy : context_.LongTy;
  return BinaryOperator::Create(context_, left, right, operation, type, VK_PRValue, OK_Ordinary,
                                where_, {});
}

Expr* ExpressionBuilder::if_equal(Expr* left, Expr* right, Expr* then, Expr* otherwise) const {
  return new (context_) ConditionalOperator(binary(left, BO_EQ, right), where_, then, where_,
                                            otherwise, context_.LongTy, VK_PRValue, OK_Ordinary);
}

Expr* ExpressionBuilder::convert(Expr* value, CastKind kind, QualType type) const {
  return ImplicitCastExpr::Create(context_, type, kind, value, nullptr, VK_PRValue, {});
}

Expr* ExpressionBuilder::value_of(Expr* scalar) const {
  return scalar->isGLValue()
             ? convert(scalar, CK_LValueToRValue, scalar->getType().getUnqualifiedType())
             : scalar;
}

Expr* ExpressionBuilder::unary(UnaryOperatorKind operation, Expr* operand, QualType type) const {
  return UnaryOperator::Create(context_, operand, operation, type,
                               operation == UO_Deref ? VK_LValue : VK_PRValue, OK_Ordinary, where_,
                               /*CanOverflow=*/false, {});
}

Expr* ExpressionBuilder::name(ValueDecl* declaration) const {
  return new (context_)
      DeclRefExpr(context_, declaration, false, declaration->getType().getNonReferenceType(),
                  VK_LValue, where_);
}

Expr* ExpressionBuilder::list(llvm::ArrayRef<Expr*> values) const {
  auto* braces = new (context_) InitListExpr(context_, where_, values, where_);
  braces->setType(context_.getConstantArrayType(context_.LongTy, llvm::APInt(64, values.size()),
                                                nullptr, ArraySizeModifier::Normal, 0));
  return braces;
}

Expr* ExpressionBuilder::temporary(Expr* original) const {
  const QualType type = original->getType();
  return new (context_) CompoundLiteralExpr(where_, context_.getTrivialTypeSourceInfo(type), type,
                                            VK_LValue, value_of(original), /*fileScope=*/false);
}

Expr* ExpressionBuilder::array(llvm::ArrayRef<Expr*> values) const {
  Expr* braces = list(values);
  const QualType type = braces->getType();
  Expr* literal =
      new (context_) CompoundLiteralExpr(where_, context_.getTrivialTypeSourceInfo(type), type,
                                         VK_LValue, braces, /*fileScope=*/false);
  return convert(literal, CK_ArrayToPointerDecay, context_.getPointerType(context_.LongTy));
}

Expr* ExpressionBuilder::once(Expr* integer) {
  return values_.emplace_back(
      new (context_) OpaqueValueExpr(where_, context_.LongTy, VK_PRValue, OK_Ordinary,
                                     convert(value_of(integer), CK_IntegralCast, context_.LongTy)));
}

Expr* ExpressionBuilder::with_values(Expr* result, Expr* shown) {
  llvm::SmallVector<Expr*> steps = std::exchange(values_, {});
  steps.push_back(result);
  return PseudoObjectExpr::Create(context_, shown != nullptr ? shown : number(0), steps,
                                  steps.size() - 1);
}

}  // namespace gantry::plugin
