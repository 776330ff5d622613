// libomp 19 crashes when it makes an untied task in a teams region, outside any parallel region.
// OpenMP never requires a task to change threads, so it may as well be tied.
#include "compiler/plugin/corrections.h"

namespace gantry::plugin {

void tie_task(clang::ASTContext& context, clang::OMPExecutableDirective& directive) {
  for (clang::OMPClause* const& clause : directive.clauses()) {
    if (isa<clang::OMPUntiedClause>(clause)) {
      // The list cannot shrink, and this clause demands nothing either.
      const_cast<clang::OMPClause*&>(clause) = new (context) clang::OMPMergeableClause;
    }
  }
}

}  // namespace gantry::plugin
