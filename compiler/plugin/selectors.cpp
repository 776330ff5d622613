// Clang chooses a variant as it compiles. It takes a condition that it cannot evaluate for false.
// It matches a `target_device` selector against the processor that it is compiling for, and after a
// constant `device_num` it matches no `device` selector in the file.
#include "compiler/plugin/selectors.h"

#include <clang/AST/OpenMPClause.h>

#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// The tree has only the variant that was chosen. Every selector is in a private member, which only
// an explicit instantiation may name.
auto& parsed_selectors(ASTContext& context);
template <auto Member>
struct SelectorsMember {
  friend auto& parsed_selectors(ASTContext& context) { return context.*Member; }
};
template struct SelectorsMember<&ASTContext::OMPTraitInfoVector>;

}  // namespace

void SelectorChecker::watch(ASTContext& context, const Token& token) {
  using namespace tok;
  if (token.isOneOf(annot_pragma_openmp, annot_pragma_openmp_end)) {
    within_ = token.is(annot_pragma_openmp) ? Within::kDirective : Within::kCode;
    in_metadirective_ = false;
  }
  if (within_ == Within::kCode) {
    return;
  }
  const StringRef word = token.is(identifier) ? token.getIdentifierInfo()->getName() : "";
  in_metadirective_ |= word == "metadirective";
  if (in_metadirective_) {
    metadirective_tokens_.insert(token.getLocation());
  }
  if (within_ == Within::kDirective) {
    within_ = word == "target_device" ? Within::kTargetDeviceName : within_;
  } else if (within_ == Within::kTargetDeviceName) {
    within_ = token.is(equal)     ? within_
              : token.is(l_brace) ? Within::kTargetDevice
                                  : Within::kDirective;
  } else if (token.is(r_brace)) {
    within_ = Within::kDirective;
  } else if (!token.isOneOf(l_paren, r_paren) && word != "kind" && word != "any") {
    within_ = Within::kCode;
    refuse(context, token.getLocation(),
           "clang does not match a target_device selector against the device; choose with an 'if' "
           "statement, or with a 'device' selector inside the target region");
  }
}

// In `declare variant`, clang instantiates a template's condition, and refuses a dynamic one.
void SelectorChecker::check_conditions(ASTContext& context) {
  for (const auto& parsed : parsed_selectors(context)) {
    for (const OMPTraitSet& set : parsed->Sets) {
      for (const OMPTraitSelector& selector : set.Selectors) {
        const Expr* condition = selector.ScoreOrCondition;
        if (selector.Kind == llvm::omp::TraitSelector::user_condition && condition != nullptr &&
            metadirective_tokens_.erase(condition->getBeginLoc()) &&
            (condition->isValueDependent() || !condition->isIntegerConstantExpr(context))) {
          refuse(context, condition->getBeginLoc(),
                 "clang takes this condition for false, since it is no constant; choose with an "
                 "'if' statement, or in a template with 'if constexpr'");
        }
      }
    }
  }
}

}  // namespace gantry::plugin
