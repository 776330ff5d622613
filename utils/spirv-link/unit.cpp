// All the files that use LLVM, as one: its headers take longer to compile and to lint than they do.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "utils/spirv-link/address_spaces.cpp"
#include "utils/spirv-link/arithmetic.cpp"
#include "utils/spirv-link/atomics.cpp"
#include "utils/spirv-link/calls.cpp"
#include "utils/spirv-link/checks.cpp"
#include "utils/spirv-link/compiler.cpp"
#include "utils/spirv-link/integers.cpp"
#include "utils/spirv-link/intrinsics.cpp"
#include "utils/spirv-link/ir.cpp"
#include "utils/spirv-link/link.cpp"
#include "utils/spirv-link/memory.cpp"
#include "utils/spirv-link/symbols.cpp"
#include "utils/spirv-link/team_state.cpp"
#include "utils/spirv-link/variables.cpp"
#include "utils/spirv-link/waits.cpp"
// NOLINTEND(bugprone-suspicious-include)
