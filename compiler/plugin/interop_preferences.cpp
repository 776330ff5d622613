// Clang drops an interop construct's `prefer_type`. This passes it on in the object itself.
#include "compiler/client/interop_preference.h"
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"

namespace gantry::plugin {
namespace {

// The ids are those of OpenMP's "Additional Definitions". Zero stands for an unknown runtime.
uint64_t foreign_runtime_id(const clang::ASTContext& context, const clang::Expr& preference) {
  constexpr llvm::StringLiteral kNames[] = {"cuda", "cuda_driver", "opencl", "sycl",
                                            "hip",  "level_zero",  "hsa"};
  if (const auto* name = dyn_cast<clang::StringLiteral>(preference.IgnoreParenImpCasts())) {
    const auto* found = llvm::find(kNames, name->getBytes());
    return found != std::end(kNames) ? found - std::begin(kNames) + 1 : 0;
  }
  const std::optional<llvm::APSInt> id = preference.getIntegerConstantExpr(context);
  return id && id->ule(std::size(kNames)) ? id->getZExtValue() : 0;
}

}  // namespace

void pass_on_preferences(clang::ASTContext& context, clang::OMPExecutableDirective& directive) {
  for (clang::OMPClause* clause : directive.clauses()) {
    auto* init = dyn_cast<clang::OMPInitClause>(clause);
    if (init == nullptr) {
      continue;
    }
    uint64_t list = 0;
    for (const clang::Expr* preference : llvm::reverse(init->prefs())) {
      const uint64_t id = foreign_runtime_id(context, *preference);
      list = id != 0 ? (list << compiler::kPreferenceBits | id) & UINT32_MAX : list;
    }
    if (list == 0) {
      continue;
    }
    // The object becomes *(object = word, &object).
    clang::Expr*& object = *init->varlist_begin();
    const clang::QualType type = object->getType();
    const ExpressionBuilder make(context, object->getBeginLoc());
    auto sequence = [&](clang::Expr* left, clang::BinaryOperatorKind kind, clang::Expr* right) {
      const bool is_lvalue = kind == clang::BO_Assign && context.getLangOpts().CPlusPlus;
      return clang::BinaryOperator::Create(context, left, right, kind, right->getType(),
                                           is_lvalue ? clang::VK_LValue : clang::VK_PRValue,
                                           clang::OK_Ordinary, object->getBeginLoc(), {});
    };
    clang::Expr* word = make.convert(make.number(compiler::kPreferenceMark << 32 | list),
                                     clang::CK_IntegralToPointer, type);
    clang::Expr* address = make.unary(clang::UO_AddrOf, object, context.getPointerType(type));
    object = make.unary(
        clang::UO_Deref,
        sequence(sequence(object, clang::BO_Assign, word), clang::BO_Comma, address), type);
  }
}

}  // namespace gantry::plugin
