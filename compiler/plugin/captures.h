// How a directive's clauses name a variable, and how its region gets at it.
#pragma once

#include <clang/AST/StmtOpenMP.h>

namespace gantry::plugin {

// Whether the clause, or a wanted one of the directive's, has the whole variable as an item.
bool lists(const clang::OMPClause* clause, const clang::ValueDecl* variable);
bool is_item(const clang::OMPExecutableDirective& directive, const clang::VarDecl* variable,
             llvm::function_ref<bool(clang::OpenMPClauseKind)> is_wanted);
bool is_item(const clang::OMPExecutableDirective& directive, const clang::VarDecl* variable,
             clang::OpenMPClauseKind kind);

// The expressions that Sema has prepared for the generator of code.
llvm::MutableArrayRef<clang::Stmt*> helpers_of(clang::OMPExecutableDirective& directive);

// The variables that stand for its items in the region.
llvm::SmallVector<clang::VarDecl*> private_copies(clang::OMPClause& clause);

// The directive itself, the teams construct that is its whole region, or null.
const clang::OMPExecutableDirective* teams_of(const clang::OMPExecutableDirective& target);

// A construct has a captured statement for each of its parts. From `outermost` inwards, has them
// share the variables that they were to copy and that `is_shared` accepts. In a target region's,
// that changes the kernel's parameters, so the host and every device must do the same.
void capture_by_reference(clang::ASTContext& context, clang::Stmt* outermost,
                          llvm::function_ref<bool(const clang::VarDecl*)> is_shared);

}  // namespace gantry::plugin
