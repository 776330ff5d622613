// All the files as one: LLVM's headers take longer to compile and to lint than they do.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "utils/lower-kernels/cpu.cpp"
#include "utils/lower-kernels/exports.cpp"
#include "utils/lower-kernels/large_parameters.cpp"
#include "utils/lower-kernels/main.cpp"
#include "utils/lower-kernels/nvptx_printf.cpp"
#include "utils/lower-kernels/retarget.cpp"
#include "utils/lower-kernels/spirv.cpp"
#include "utils/lower-kernels/steps.cpp"
#include "utils/spirv-link/ir.cpp"
// NOLINTEND(bugprone-suspicious-include)
