#include "compiler/flang/actions/directives.h"

#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Semantics/semantics.h>

namespace gantry::flang {
namespace {

namespace parser = Fortran::parser;
using Fortran::semantics::SemanticsContext;

// A task may have a copy of a variable that only a construct inside it names. Unless a clause names
// it too, flang gives the constructs round the task a copy, and what they write is lost.
void name_copies(parser::OmpBeginDirective& directive, SemanticsContext& semantics) {
  using Flag = Fortran::semantics::Symbol::Flag;
  if (directive.DirId() != llvm::omp::OMPD_task && directive.DirId() != llvm::omp::OMPD_taskloop) {
    return;
  }
  std::list<parser::OmpObject> copies;
  Fortran::semantics::Scope& task = semantics.FindScope(directive.source);
  for (auto& [name, symbol] : task) {
    if (!symbol->test(Flag::OmpImplicit) || !symbol->test(Flag::OmpFirstPrivate)) {
      continue;
    }
    // Flang also lists variables of the blocks inside the task, and would crash in copying them.
    if (task.Contains(symbol->GetUltimate().owner())) {
      symbol->flags().reset(Flag::OmpImplicit).reset(Flag::OmpFirstPrivate);
    } else {
      copies.emplace_back(parser::Name{name, &*symbol});
    }
  }
  if (copies.empty()) {
    return;
  }
  auto& clauses = std::get<std::optional<parser::OmpClauseList>>(directive.t);
  if (!clauses) {
    clauses.emplace(std::list<parser::OmpClause>());
  }
  clauses->v.emplace_back(parser::OmpClause::Firstprivate(parser::OmpObjectList(std::move(copies))))
      .source = directive.source;
}

// If flang cannot give a clause to any part of a combined directive, it leaves out the construct.
void refuse_homeless_clauses(const parser::OmpBeginDirective& directive,
                             SemanticsContext& semantics) {
  namespace omp = llvm::omp;
  using namespace parser::literals;
  const llvm::ArrayRef<omp::Directive> leaves = omp::getLeafConstructs(directive.DirId());
  auto has = [&](omp::Clause id) {
    return llvm::any_of(directive.Clauses().v, [&](const auto& each) { return each.Id() == id; });
  };
  for (const parser::OmpClause& clause : directive.Clauses().v) {
    auto takes = [&](omp::Directive leaf) {
      // An `allocate` can go only where a copy is made, and `private` goes to the innermost part.
      const bool copies = leaf == leaves.back() || has(omp::OMPC_firstprivate) ||
                          (leaf == omp::OMPD_teams && has(omp::OMPC_reduction));
      return (copies || clause.Id() != omp::OMPC_allocate) &&
             omp::isAllowedClauseForDirective(leaf, clause.Id(),
                                              semantics.langOptions().OpenMPVersion);
    };
    if (!leaves.empty() && llvm::none_of(leaves, takes)) {
      semantics.Say(
          clause.source,
          "flang cannot give this clause to any part of the directive; leave it out"_err_en_US);
    }
  }
}

struct DirectiveFinder {
  // Flang's walk calls these by name.
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Node>
  bool Pre(Node& /*node*/) {
    return true;
  }
  template <class Node>
  void Post(Node& node) {
    if constexpr (std::is_base_of_v<parser::OmpBeginDirective, Node>) {
      refuse_homeless_clauses(node, semantics);
      name_copies(node, semantics);
    }
  }
  // NOLINTEND(readability-identifier-naming)

  SemanticsContext& semantics;
};

}  // namespace

void mend_directives(parser::Program& program, SemanticsContext& semantics) {
  DirectiveFinder finder = {semantics};
  parser::Walk(program, finder);
}

}  // namespace gantry::flang
