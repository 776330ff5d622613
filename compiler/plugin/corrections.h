// The corrections. plugin.cpp says which apply where.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

namespace gantry::plugin {

// Before parsing.
void accept_variable_length_arrays(clang::TargetInfo& target);
void accept_long_doubles(clang::TargetInfo& target);
// Gives what must see each token, as the parser first reads it.
std::function<void(const clang::Token&)> accept_initial_device(clang::Preprocessor& preprocessor);

// On the syntax tree, before clang generates code from it. Templates come only once instantiated.
void describe_strided_sections(clang::ASTContext& context, clang::OMPExecutableDirective& update);
void pass_on_preferences(clang::ASTContext& context, clang::OMPExecutableDirective& directive);
void resolve_initial_device(clang::ASTContext& context, clang::OMPExecutableDirective& directive);
// `function` holds the directive, and may be null.
void copy_back_last_values(clang::ASTContext& context, clang::OMPExecutableDirective& directive,
                           const clang::FunctionDecl* function);
void share_despite_inner_default(clang::ASTContext& context,
                                 const clang::OMPExecutableDirective& directive,
                                 llvm::ArrayRef<clang::OMPExecutableDirective*> enclosing);
void order_threads_too(clang::OMPExecutableDirective& directive);
void start_from_infinity(clang::ASTContext& context, clang::OMPExecutableDirective& directive);
void keep_bool_in_range(clang::ASTContext& context, clang::OMPExecutableDirective& directive);
void refuse_array_in_task(clang::ASTContext& context, clang::OMPExecutableDirective& directive);
void share_unmapped_scalars(clang::ASTContext& context, clang::OMPExecutableDirective& directive);
void anchor_declared_variables(clang::CompilerInstance& compiler,
                               llvm::ArrayRef<clang::VarDecl*> globals);
void emit_indirect_functions(clang::CompilerInstance& compiler,
                             llvm::ArrayRef<clang::FunctionDecl*> functions);
// Whether the directive gives its region an allocator with traits.
bool makes_allocator(const clang::OMPExecutableDirective& directive);
void refuse_made_allocator(const clang::OMPExecutableDirective& maker,
                           const clang::DeclRefExpr& use);
// `maker` is the enclosing one of those, if any. `bare` says that the kernel is an ompx_bare one.
void drop_allocator(clang::VarDecl& variable, const clang::OMPExecutableDirective* maker,
                    bool on_gpu, bool bare);
// `orphan_of` is as for refuse_on_device.
void run_loop_in_order(clang::ASTContext& context, clang::OMPExecutableDirective& directive,
                       clang::FunctionDecl* orphan_of);
void end_nonrectangular_loops(clang::ASTContext& context, clang::OMPExecutableDirective& directive,
                              clang::FunctionDecl* orphan_of);
void refuse_reduced_rows(clang::ASTContext& context, clang::OMPExecutableDirective& directive,
                         clang::FunctionDecl* orphan_of);
void bind_at_run_time(clang::VarDecl& reference,
                      llvm::ArrayRef<clang::OMPExecutableDirective*> enclosing,
                      clang::FunctionDecl* orphan_of);
void tie_task(clang::ASTContext& context, clang::OMPExecutableDirective& directive);
void mark_runtime_length_reductions(clang::OMPExecutableDirective& directive);

// On the module, before any pass has seen it.
void correct_atomics(llvm::Module& module);
void let_packed_scalars_alias(llvm::Module& module);
void remove_anchor(llvm::Module& host);
void remove_empty_descriptions(llvm::Module& host);
void restore_section_names(llvm::Module& host);
void register_variables(llvm::Module& host);
void name_entries_uniquely(llvm::Module& host);
void follow_host_names(llvm::Module& device, const llvm::Module& host);
void use_default_memory(llvm::Module& cpu_device);
void correct_complex_arguments(llvm::Module& gpu);
void drop_lengths_of_task_reductions(llvm::Module& gpu);
void serialise_runtime_length_reductions(llvm::Module& gpu);
// After that, since the combiners which it removes use other values of the enclosing function too.
void give_combiners_their_temporaries(llvm::Module& gpu);

}  // namespace gantry::plugin
