#include "compiler/flang/actions/task_copies.h"

#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Semantics/semantics.h>

namespace gantry::flang {
namespace {

namespace parser = Fortran::parser;
using Fortran::semantics::SemanticsContext;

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

struct TaskFinder {
  // Flang's walk calls these by name.
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Node>
  bool Pre(Node& /*node*/) {
    return true;
  }
  template <class Node>
  void Post(Node& node) {
    if constexpr (std::is_base_of_v<parser::OmpBeginDirective, Node>) {
      name_copies(node, semantics);
    }
  }
  // NOLINTEND(readability-identifier-naming)

  SemanticsContext& semantics;
};

}  // namespace

void name_tasks_copies(parser::Program& program, SemanticsContext& semantics) {
  TaskFinder finder = {semantics};
  parser::Walk(program, finder);
}

}  // namespace gantry::flang
