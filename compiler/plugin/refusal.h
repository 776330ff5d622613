// Fails a compilation. Each `text` gives the cause and the way round.
#pragma once

#include <clang/AST/ASTContext.h>
#include <llvm/IR/Module.h>

namespace gantry::plugin {

// "FILE:LINE: TEXT"
std::string at_line(clang::ASTContext& context, clang::SourceLocation where,
                    const llvm::Twine& text);

void refuse(clang::ASTContext& context, clang::SourceLocation where, const llvm::Twine& text);

// For a fault in device code. `orphan_of` is null inside a target region. Elsewhere it is the
// enclosing function, and only the module shows whether the device has that.
void refuse_on_device(clang::ASTContext& context, clang::FunctionDecl* orphan_of,
                      clang::SourceLocation where, const llvm::Twine& text);
void report_refused_functions(llvm::Module& device);

}  // namespace gantry::plugin
