// LLVM's reader, linker, verifier, optimiser and back ends, with their failures as a Status.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include "compiler/passes/ir/ir.h"
#include "compiler/passes/job.h"

namespace gantry::passes {

// Call it once, before the others. It gives LLVM the job's options, and returns the one context.
// The context is never destroyed, since the process is about to end.
Result<llvm::LLVMContext*> start_llvm(const Job& job);

Status to_status(llvm::Error failure);

// The file itself, or the members of an archive. The buffers live until the process ends.
Result<std::vector<llvm::MemoryBufferRef>> read_members(const std::string& path);
// It takes text or bitcode. The bodies of functions are read when a link or a pass first needs
// them.
Result<std::unique_ptr<llvm::Module>> read_ir(llvm::MemoryBufferRef file,
                                              llvm::LLVMContext& context);
Result<std::unique_ptr<llvm::Module>> read_runtime(const Job& job, llvm::LLVMContext& context);

// `flags` are those of llvm::Linker.
Status link_into(llvm::Module& module, std::unique_ptr<llvm::Module> other, unsigned flags = 0);

Status verify(const llvm::Module& module);

// `feature` is one of LLVM's, such as "+gfx10-insts".
Result<bool> chip_has(llvm::Module& module, const Job& job, llvm::StringRef feature);

// `passes` is as for `opt -passes=`. Without a job, no target's costs or passes are used.
Status run_llvm_passes(llvm::Module& module, std::string_view passes, const Job* job = nullptr);
// The same for passes over one function. They run even if it was compiled at -O0.
Status run_llvm_passes(llvm::Function& function, std::string_view passes);

// The module in the job's format.
Result<std::string> emit(llvm::Module& module, const Job& job);

}  // namespace gantry::passes
