// All the files as one: LLVM's headers take longer to compile and to lint than they do.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "compiler/passes/ir/ir.cpp"
#include "compiler/passes/kernels/cpu.cpp"
#include "compiler/passes/kernels/exports.cpp"
#include "compiler/passes/kernels/large_parameters.cpp"
#include "compiler/passes/kernels/nvptx_printf.cpp"
#include "compiler/passes/kernels/retarget.cpp"
#include "compiler/passes/kernels/spirv.cpp"
#include "compiler/passes/kernels/steps.cpp"
#include "utils/lower-kernels/main.cpp"
// NOLINTEND(bugprone-suspicious-include)
