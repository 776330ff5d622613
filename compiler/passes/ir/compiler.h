// LLVM's optimiser and its SPIR-V back end.
#pragma once

#include <string>

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Once, before the others. `further_options` are LLVM's own, as `opt` takes them.
void start_llvm(const std::vector<std::string>& further_options);

// `passes` is a pipeline as `opt -passes=` takes it.
Status optimize(llvm::Module& module, const char* passes);

// Gives the bytes of a SPIR-V module.
Result<std::string> generate_spirv(llvm::Module& module);

}  // namespace gantry::spirv
