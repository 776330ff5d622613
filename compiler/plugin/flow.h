// Follows one scalar variable along every path through a piece of code, to learn what is done with
// it beyond certain boundaries. In doubt, a path exists and a store does not happen.
#pragma once

#include <clang/AST/StmtOpenMP.h>

namespace gantry::plugin {

enum class Boundary { kNone, kAtStart, kAtEnd };

struct Flow {
  bool is_stored = false;
  // Some store is in no construct that keeps the other threads out.
  bool is_stored_by_all = false;
  // Its address is taken, so it may be used at any time.
  bool is_lent = false;
  // Some path crosses a boundary, and then reads the variable before it stores it.
  bool is_read_beyond = false;
  // Some path crosses a boundary before its first store, and then reads or stores.
  bool is_unset_beyond = false;
};

// `is_nested` says that the statement is inside a parallel construct of the code's own.
using BoundaryFinder = llvm::function_ref<Boundary(const clang::Stmt&, bool is_nested)>;

Flow follow(const clang::VarDecl& variable, const clang::Stmt& code, BoundaryFinder boundary_of);

}  // namespace gantry::plugin
