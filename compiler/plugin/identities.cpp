// Clang starts the copies of a `max` or `min` reduction at the extreme finite number. Where every
// value is infinite, as a masked row's are, that number becomes the result.
#include "compiler/plugin/captures.h"
#include "compiler/plugin/corrections.h"

namespace gantry::plugin {

void start_from_infinity(clang::ASTContext& context, clang::OMPExecutableDirective& directive) {
  using namespace clang;
  if (context.getLangOpts().NoHonorInfs) {
    return;
  }
  for (OMPClause* clause : directive.clauses()) {
    if (!isa<OMPReductionClause, OMPTaskReductionClause, OMPInReductionClause>(clause)) {
      continue;
    }
    for (VarDecl* copy : private_copies(*clause)) {
      auto* start = dyn_cast_or_null<FloatingLiteral>(copy->getInit());
      if (start != nullptr && start->getValue().isLargest()) {
        start->setValue(
            context, llvm::APFloat::getInf(start->getSemantics(), start->getValue().isNegative()));
      }
    }
  }
}

}  // namespace gantry::plugin
