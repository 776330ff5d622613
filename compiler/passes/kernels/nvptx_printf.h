// Gives NVIDIA's kernels the device runtime's printf, which waits where the driver's loses text.
#pragma once

#include "compiler/passes/kernels/exports.h"

namespace gantry::lower {

// Takes nothing else from the archive, and nothing at all if the module does not print.
Status link_nvptx_printf(llvm::Module& module, const std::string& runtime_archive);

}  // namespace gantry::lower
