// All the files that use LLVM, as one: its headers take longer to compile and to lint than they do.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "compiler/passes/ir/compiler.cpp"
#include "compiler/passes/ir/ir.cpp"
#include "compiler/passes/openmp/team_state.cpp"
#include "compiler/passes/spirv/address_spaces.cpp"
#include "compiler/passes/spirv/arithmetic.cpp"
#include "compiler/passes/spirv/atomics.cpp"
#include "compiler/passes/spirv/calls.cpp"
#include "compiler/passes/spirv/checks.cpp"
#include "compiler/passes/spirv/integers.cpp"
#include "compiler/passes/spirv/intrinsics.cpp"
#include "compiler/passes/spirv/link.cpp"
#include "compiler/passes/spirv/memory.cpp"
#include "compiler/passes/spirv/symbols.cpp"
#include "compiler/passes/spirv/variables.cpp"
#include "compiler/passes/spirv/waits.cpp"
// NOLINTEND(bugprone-suspicious-include)
