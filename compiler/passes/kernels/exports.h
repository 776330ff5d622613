// Decides what a module exports, and what its name expressions stand for.
#pragma once

#include "compiler/client/compilation.h"
#include "compiler/passes/ir/ir.h"

namespace gantry::lower {

using spirv::all;
using spirv::calls_of;
using spirv::describe;
using spirv::FunctionSet;
using spirv::reachable_from;
using spirv::replace;

// NVIDIA's and AMD's numbers agree.
constexpr unsigned kSharedSpace = 3;

std::vector<llvm::Function*> find_kernels(llvm::Module& module);

// Zero if the kernel has no __launch_bounds__, or was compiled for AMD, whose images record them.
uint32_t launch_bound(const llvm::Function& kernel);

// Takes out the variables __gantry_name_0 and on, which gantry-rtc has pointed at the expressions.
// Then only kernels, device variables and what those name are left visible. In the result, an
// expression that names neither a kernel nor a variable has an empty linker's name.
compiler::Manifest choose_exports(llvm::Module& module);

}  // namespace gantry::lower
