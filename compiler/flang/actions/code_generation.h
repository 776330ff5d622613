// Flang's own way from FIR to LLVM IR, in two halves, so that constructs can be lowered in between.
#pragma once

#include <flang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

using Fortran::frontend::CompilerInstance;

// With all the dialects that flang uses. Its errors count as the compiler's, and so fail the build.
std::unique_ptr<mlir::MLIRContext> make_context();
void report_to_compiler(mlir::MLIRContext& context, CompilerInstance& compiler);

mlir::LogicalResult lower_to_llvm_dialect(ModuleOp module, CompilerInstance& compiler,
                                          bool is_for_gpu);
// Null after an error.
std::unique_ptr<llvm::Module> translate(ModuleOp module, CompilerInstance& compiler,
                                        llvm::LLVMContext& context);

}  // namespace gantry::flang
